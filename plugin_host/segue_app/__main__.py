"""`python -m segue_app`, the same as `segue`."""

from segue_app.cli import main

if __name__ == "__main__":
    raise SystemExit(main())
