backend: embedded
