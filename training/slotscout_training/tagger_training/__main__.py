from slotscout_training.tagger_training.command import main

if __name__ == "__main__":
    main()
