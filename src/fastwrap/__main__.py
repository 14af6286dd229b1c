from fastwrap.cli import main

main()
