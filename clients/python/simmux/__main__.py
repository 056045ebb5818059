from simmux.cli.main import main

main()
