from cardgate.cli import main

main()
