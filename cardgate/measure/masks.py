"""Growing a mask, finding its patches, and a median that estimates a background."""

from typing import TypeVar

import numpy as np

from cardgate.measure.pixels import Indexes, Mask, Pixels

Plane = TypeVar("Plane", Mask, Pixels)

_SAMPLES = 9  # along each axis of a median's window


def grown(plane: Plane, rows: int, columns: int) -> Plane:
    """Each value becomes the largest within that many rows and columns of it."""
    out = plane.copy()
    for view, reach in ((out, rows), (out.swapaxes(0, 1), columns)):
        done = 0
        while (step := min(done + 1, reach - done)) > 0:
            view[step:] = np.maximum(view[step:], view[:-step])
            view[:-step] = np.maximum(view[:-step], view[step:])
            done += step
    return out


def median(image: Pixels, window: int) -> Pixels:
    """Down the columns and then along the rows, from a few samples of each. Like a true median, it keeps edges."""
    offsets = np.linspace(0, window // 2 * 2, min(_SAMPLES, window | 1)).round().astype(int)
    for axis in (0, 1, 0, 1):  # the second round removes the specks that so few samples leave
        # Mirrored at the ends, or a letter that the edge cuts would count as background.
        places = np.pad(np.arange(length := image.shape[axis]), window // 2, "reflect")
        samples = [image.take(places[offset : offset + length], axis) for offset in offsets]
        for done in range(len(samples) // 2 + 1):  # each pass carries the largest that is left to the end
            for at in range(len(samples) - 1 - done):
                samples[at : at + 2] = np.minimum(*samples[at : at + 2]), np.maximum(*samples[at : at + 2])
        image = samples[len(samples) // 2]
    return image


def runs(mask: Mask) -> tuple[Indexes, Indexes, Indexes]:
    """The row, start and end of each horizontal run, in reading order."""
    height, width = mask.shape
    padded = np.zeros(height * (width + 1) + 1, bool)
    padded[1:].reshape(height, width + 1)[:, :width] = mask
    changes = np.flatnonzero(padded[1:] != padded[:-1])
    row, start = np.divmod(changes[::2], width + 1)
    return row, start, start + changes[1::2] - changes[::2]


def groups(count: int, ones: Indexes, others: Indexes) -> Indexes:
    """Numbers `count` things from 0, so that those which are linked, however indirectly, have the same number."""
    root = np.arange(count)
    while (apart := root[ones] != root[others]).any():
        ones, others = ones[apart], others[apart]
        np.minimum.at(root, np.maximum(root[ones], root[others]), np.minimum(root[ones], root[others]))
        while (root != root[root]).any():
            root = root[root]
    return np.unique(root, return_inverse=True)[1]


def patches(row: Indexes, start: Indexes, end: Indexes) -> Indexes:
    """For each run, the number of the patch that it belongs to. Runs that touch at a corner are joined."""
    stride = int(end.max(initial=0)) + 2
    first = np.searchsorted(row * stride + end, (row - 1) * stride + start)
    last = np.searchsorted(row * stride + start, (row - 1) * stride + end, "right")
    return groups(len(row), *each_in_range(first, last))


def each_in_range(starts: Indexes, ends: Indexes) -> tuple[Indexes, Indexes]:
    """Every number of every range, as two arrays: which range, and the number."""
    counts = np.maximum(ends - starts, 0)
    which = np.repeat(np.arange(len(starts)), counts)
    return which, np.arange(len(which)) + (starts + counts - counts.cumsum())[which]
