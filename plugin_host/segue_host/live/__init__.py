"""Playing along in real time: ports, clocks, sound, and the thread that drives `segue.live`'s engine."""
