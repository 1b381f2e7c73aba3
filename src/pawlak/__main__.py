"""`python -m pawlak` is the `pawlak` command."""

from pawlak.cli.main import main

if __name__ == "__main__":
    main()
