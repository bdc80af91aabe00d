"""The `foretype` command."""

import os

from foretype._modules import put_first_on_path


def main() -> None:
    put_first_on_path()
    os.environ.setdefault(
        "OPENBLAS_NUM_THREADS", "1"
    )  # numpy would start a thread for each core, and use none.
    from cli import main as commands

    commands.main()


if __name__ == "__main__":
    main()
