"""Times the product beside its peers on generated inputs. Run `python -m benchmarks --help`."""
