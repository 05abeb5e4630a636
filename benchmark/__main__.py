"""`python -m benchmark` is `bench`."""

from .cli.main import main

raise SystemExit(main())
