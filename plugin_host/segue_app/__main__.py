"""`python -m segue_app`, the same as `segue`."""

from segue_app.cli import run

if __name__ == "__main__":
    run()
