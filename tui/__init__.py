"""The command line and the app. This file stays empty, so that main can set up before numpy loads."""
