def main():
    print("a script that takes no config is no kind")
