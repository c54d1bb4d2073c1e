"""Read melodies from files and folders."""

import os
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from importlib.util import find_spec
from pathlib import Path

from tedlearn.errors import TedlearnError
from tedlearn.music.melody import Melody
from tedlearn.progress import progress

_NOTATIONS = {
    ".mid": "midi",
    ".midi": "midi",
    ".kar": "midi",
    ".musicxml": "musicxml",
    ".mxl": "musicxml",
    ".krn": "kern",
    ".kern": "kern",
    ".abc": "abc",
}
SUFFIXES = tuple(_NOTATIONS)

_MOST_BYTES = 100 * 2**20

# A worker process takes about as long to start as this many files take to read.
_SCORES_PER_WORKER = 100
_MIDI_FILES_PER_WORKER = 2000


def read(path: str | os.PathLike[str], *, part: int | str | None = None) -> list[Melody]:
    """Read the melodies of a MIDI, MusicXML, kern or ABC file, or of all such files in a folder.

    `part` is the name or number (from 1) of the part that holds the tune. By default it is chosen,
    and `Melody.part` says which.

    >>> [melody] = read("chorale.mxl", part="Alto")  # doctest: +SKIP
    """
    path = Path(path)
    paths = _melody_files(path) if path.is_dir() else [path]
    return [melody for melodies in read_files(paths, part=part) for melody in melodies]


def read_files(
    paths: Iterable[str | os.PathLike[str]], *, part: int | str | None = None
) -> list[list[Melody]]:
    """Read each file's melodies, in parallel where that pays. The error names every bad file.

    >>> first, second = read_files(["query.mid", "reels.abc"])  # doctest: +SKIP
    """
    files = [Path(path) for path in paths]
    scores = [path for path in files if _notation(path) not in ("midi", None)]
    if scores and find_spec("music21") is None:
        raise TedlearnError(f'{scores[0]}: scores need music21: pip install "tedlearn[music]"')
    workers = len(scores) // _SCORES_PER_WORKER + len(files) // _MIDI_FILES_PER_WORKER
    found, failures = [], []
    with progress("Reading melodies", len(files)) as advance:
        for path, outcome in zip(files, _outcomes(files, part, workers), strict=True):
            if isinstance(outcome, str):
                failures.append(f"{path}: {outcome}")
            else:
                found.append(outcome)
            advance(1)
    if len(failures) > 1:
        failures.insert(0, f"{len(failures)} of {len(files)} files cannot be read:")
    if failures:
        raise TedlearnError("\n  ".join(failures))
    return found


def _notation(path: Path) -> str | None:
    # .xml is not among SUFFIXES because most XML is not music, but here music was asked for.
    return (_NOTATIONS | {".xml": "musicxml"}).get(path.suffix.lower())


def _melody_files(folder: Path) -> list[Path]:
    visible = sorted(
        path
        for path in folder.rglob("*")
        if not any(name.startswith(".") for name in path.relative_to(folder).parts)
    )
    if linked := next((path for path in visible if path.is_symlink() and path.is_dir()), None):
        raise TedlearnError(f"{linked} is a link to a folder: read that folder by itself")
    paths = [path for path in visible if _notation(path) and not path.is_dir()]
    if not paths:
        raise TedlearnError(f"{folder}: no melody files ({', '.join(SUFFIXES)}) in this folder")
    return paths


def _outcomes(
    paths: Sequence[Path], part: int | str | None, workers: int
) -> Iterator[list[Melody] | str]:
    if workers < 2:
        return (_read_file(path, part) for path in paths)
    from joblib import Parallel, cpu_count, delayed

    # A reused worker keeps the working directory that it started in.
    jobs = (delayed(_read_file)(path.absolute(), part) for path in paths)
    return Parallel(n_jobs=min(workers, cpu_count()), return_as="generator")(jobs)


def _read_file(path: Path, part: int | str | None) -> list[Melody] | str:
    """The file's melodies, or the reason why it cannot be read."""
    notation = _notation(path)
    if not path.exists():
        return "no such file"
    if notation is None:
        return f"not a melody file ({', '.join(SUFFIXES)})"
    try:
        if _unzipped_bytes(path) > _MOST_BYTES:
            return f"a melody file may hold up to {_MOST_BYTES >> 20} MB, unzipped: split it"
        if notation == "midi":
            from tedlearn.music.midi import read_midi

            return read_midi(path, part)
        if notation == "abc":
            from tedlearn.music.abc_tunes import read_abc

            return read_abc(path, part)
        from tedlearn.music.scores import read_score

        return read_score(path, notation, part)
    except TedlearnError as error:
        return str(error)
    except EOFError:
        return "the file ends too early"
    except Exception as error:  # mido and music21 raise errors of every type on damaged files
        return f"cannot be read as {notation}: {str(error) or type(error).__name__}"


def _unzipped_bytes(path: Path) -> int:
    if path.suffix.lower() != ".mxl" or not zipfile.is_zipfile(path):
        return path.stat().st_size
    with zipfile.ZipFile(path) as archive:
        return sum(member.file_size for member in archive.infolist())
