from coolfront.cli import main

main()
