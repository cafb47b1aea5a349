from opora.flows.cli import program

if __name__ == "__main__":
    program()
