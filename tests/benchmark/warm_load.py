"""The time to load a config in a process that has loaded one before."""

import statistics
import timeit
import warnings

from processes import ROUNDS


def warm_loads(files):
    import pydantic_config

    import prime_configs

    print("\nWarm load, against prime-pydantic-config's cli() on the same class")
    warnings.simplefilter("ignore")
    for release, file in files.items():
        cls = prime_configs.schema_for("rl", release)
        loaders = [
            lambda f=f, cls=cls, file=file: f(cls, args=["@", file]) for f in (prime_configs.load, pydantic_config.cli)
        ]
        assert loaders[0]() == loaders[1]()
        rounds = [[timeit.timeit(loader, number=5) / 5 for loader in loaders] for _ in range(ROUNDS)]
        ours, ratio = statistics.median(row[0] for row in rounds), statistics.median(row[1] / row[0] for row in rounds)
        print(f"  {release:<40}{ours * 1e3:6.2f} ms  {ratio:5.2f}x faster")
