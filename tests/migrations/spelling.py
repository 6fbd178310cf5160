"""Writes one document in any of the ways that TOML allows, chosen at random, with comments everywhere."""

import itertools

from prime_configs.loading.saving.toml_writer import format_key, format_value


def spell(table, random):
    return _Speller(random).document(table)


def _is_table_list(value):
    return isinstance(value, list) and bool(value) and all(isinstance(item, dict) for item in value)


class _Speller:
    def __init__(self, random):
        self.random = random
        self.numbers = itertools.count()
        self.chatter = random.choice([0, 0.3, 1])

    def document(self, table):
        lines, blocks = self.body(table, ())
        text = "".join(lines + blocks) + self.lead()
        if self.random.random() < 0.3:
            text = text.rstrip("\n")
        return text.replace("\n", self.random.choice(["\n", "\n", "\r\n"]))

    def comment(self):
        return f'# "c{next(self.numbers)}", [x] = {{' if self.random.random() < self.chatter else ""

    def lead(self):
        choices = ["", "", "\n", f"{self.comment()}\n", f"\n{self.comment()}\n\n  {self.comment()}\n"]
        return self.random.choice(choices) + self.random.choice(["", "", "", "  "])

    def line(self, text):
        return f"{self.lead()}{text} {self.comment()}".rstrip(" ") + "\n"

    def key(self, names):
        quoted = [f'"{name}"' if self.random.random() < 0.1 else format_key(name) for name in names]
        return self.random.choice([".", ".", ".", " . "]).join(quoted)

    def pair(self, names, value):
        return self.key(names) + self.random.choice([" = ", " = ", "=", "   = "]) + self.value(value)

    def body(self, table, name, prefix=()):
        """A table's `key = value` lines, and the blocks that have to follow them."""
        lines, runs = [], []
        for key, value in table.items():
            path, way = (*name, key), self.random.choice(["header", "header", "dotted", "inline"])
            if isinstance(value, dict) and way == "header":
                runs.append(self.blocks(value, path))
            elif isinstance(value, dict) and way == "dotted" and value:
                inner_lines, inner_blocks = self.body(value, path, (*prefix, key))
                lines += inner_lines
                runs.append(inner_blocks)
            elif _is_table_list(value) and way != "inline":
                runs.append([self.entry(entry, path) for entry in value])
            else:
                lines.append(self.line(self.pair((*prefix, key), value)))
        self.random.shuffle(lines)
        return lines, self.interleaved(runs)

    def blocks(self, table, path):
        lines, below = self.body(table, path)
        if not lines and below and self.random.random() < 0.5:
            return below
        own = self.line(f"[{self.key(path)}]") + "".join(lines)
        return [*below, own] if self.random.random() < 0.2 else [own, *below]

    def entry(self, table, path):
        lines, below = self.body(table, path)
        return self.line(f"[[{self.key(path)}]]") + "".join(lines + below)

    def interleaved(self, runs):
        turns = [index for index, run in enumerate(runs) for _ in run]
        self.random.shuffle(turns)
        return [runs[index].pop(0) for index in turns]

    def value(self, value):
        if isinstance(value, dict):
            return "{" + self.inside(list(self.pairs(value, ()))) + "}"
        if isinstance(value, list):
            return "[" + self.inside([self.value(item) for item in value]) + "]"
        return format_value(value)

    def pairs(self, table, prefix):
        for key, value in table.items():
            if isinstance(value, dict) and value and self.random.random() < 0.4:
                yield from self.pairs(value, (*prefix, key))
            else:
                yield self.pair((*prefix, key), value)

    def inside(self, items):
        way = self.random.choice(["one line", "one line", "a line each", "anyhow"])
        if way == "one line":
            return self.random.choice(["{}", " {} "]).format(", ".join(items))
        if way == "a line each":
            return f" {self.comment()}\n" + "".join(self.line(f"{item},") for item in items) + self.lead()
        return self.filler() + ",".join(self.filler() + item + self.filler() for item in items)

    def filler(self):
        return self.random.choice(["", " ", f" {self.comment()}\n{self.lead()}"])
