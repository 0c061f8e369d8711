name: sentence-transformers/all-MiniLM-L6-v2  # or any other whose vectors are means over tokens, or a folder
max_messages: 20000  # the newest, which its heads learn from
hits: 6              # replies that it adds to the index's
