# Sourced by the other scripts: activates the checkout's virtual environment, making it if need be.
# That is .venv, or one such as .venv-3.13 if PYTHON names the interpreter.

root=$(CDPATH='' cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

find_python() {
    for python in "$@"; do
        "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null && return
    done
    echo "Python 3.11 or later is needed; tried $*. Set PYTHON to its path." >&2
    exit 1
}

if [ -n "${PYTHON:-}" ]; then
    find_python "$PYTHON"
    venv=$root/.venv-$("$python" -c 'import sys; print("%d.%d" % sys.version_info[:2])')
else
    find_python python3 python3.14 python3.13 python3.12 python3.11 python
    venv=$root/.venv
fi

"$venv/bin/python" -m pip --version >/dev/null 2>&1 || "$python" -m venv "$venv"
export PATH=$venv/bin:$PATH

# Takes the extras, such as "[dev]", or "".
install_tagger() {
    echo "Installing in $venv" >&2
    python -m pip install --quiet --editable "$root$1"
}
