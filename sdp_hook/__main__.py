from sdp_hook.apps.cli import program

if __name__ == "__main__":
    program()
