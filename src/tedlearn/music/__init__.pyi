import tedlearn.classify.melody

from .demo import DemoCorpus as DemoCorpus
from .demo import demo_corpus as demo_corpus
from .encodings import BarEncoding as BarEncoding
from .encodings import BeatEncoding as BeatEncoding
from .encodings import NoteEncoding as NoteEncoding
from .files import SUFFIXES as SUFFIXES
from .files import read as read
from .files import read_files as read_files
from .melody import Bar as Bar
from .melody import Melody as Melody
from .melody import Note as Note
from .trees import to_tree as to_tree

MelodyClassifier = tedlearn.classify.melody.MelodyClassifier
