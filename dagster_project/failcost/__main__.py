from failcost.cli import main

main()
