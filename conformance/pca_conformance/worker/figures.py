"""Let a target that also draws be run a thousand times."""

import contextlib
import os
import sys
import tempfile
from typing import Iterator, Set

# None of these computes anything that a PCA needs.
_OCTAVE_DRAWING = """
    area axes axis bar barh biplot box caxis cla clf close colorbar colormap contour drawnow
    errorbar figure gca gcf grid gscatter hold image imagesc imshow legend line loglog mesh pareto
    pause plot plot3 print quiver quiver3 saveas scatter scatter3 semilogx semilogy sgtitle stem
    subplot surf text title view waitbar xlabel xlim xline xticks ylabel ylim yline yticks zlabel
""".split()  # noqa: SIM905
_IDLE_FUNCTION = "function varargout = {} (varargin)\n  varargout = cell (1, nargout);\nend\n"


@contextlib.contextmanager
def closing_figures() -> Iterator[None]:
    """pyplot keeps every figure until it is closed, which would end in a lack of memory."""
    before = _open_figures()
    try:
        yield
    finally:
        for number in _open_figures() - before:
            sys.modules["matplotlib.pyplot"].close(number)


def _open_figures() -> Set[int]:
    pyplot = sys.modules.get("matplotlib.pyplot")
    return set(pyplot.get_fignums()) if pyplot else set()


def folder_of_idle_drawing() -> str:
    """Of Octave functions that draw nothing. The real ones open windows, or need a screen."""
    folder = tempfile.mkdtemp()
    # octave_kernel has a pause of its own in a class folder, and those come before plain files.
    os.mkdir(os.path.join(folder, "@pause"))
    for name in _OCTAVE_DRAWING:
        with open(os.path.join(folder, "@pause" * (name == "pause"), name + ".m"), "w") as file:
            file.write(_IDLE_FUNCTION.format(name))
    return folder
