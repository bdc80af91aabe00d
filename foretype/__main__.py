"""The `foretype` command."""

from foretype._modules import put_first_on_path


def main() -> None:
    put_first_on_path()
    from cli import main as commands

    commands.main()


if __name__ == "__main__":
    main()
