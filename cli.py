"""Run the command line from a checkout: `python cli.py segment sample_images`."""

from segmenter.commands import main

if __name__ == "__main__":
    main()
