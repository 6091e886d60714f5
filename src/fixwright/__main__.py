from fixwright.cli import main

main()
