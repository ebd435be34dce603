from silq_client.cli import main

main()
