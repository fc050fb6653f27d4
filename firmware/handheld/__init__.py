"""The handheld: buttons, microphone, speaker, storage and the USB server around `phrasecore`."""
