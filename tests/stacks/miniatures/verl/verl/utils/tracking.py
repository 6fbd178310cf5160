class Tracking:
    known = ("console", "board")

    def __init__(self, project, run, names):
        for name in [names] if isinstance(names, str) else names:
            assert name in self.known
        import a_board

        a_board.start(project, run)
        raise ValueError("a tracker was started")
