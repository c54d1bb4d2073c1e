from . import music as music
from .errors import TedlearnError as TedlearnError
from .formats.datasets import Dataset as Dataset
from .formats.datasets import load_dataset as load_dataset
from .formats.files import read as read
from .formats.writing import write as write
from .trees.convert import as_tree as as_tree
from .trees.tree import Tree as Tree
