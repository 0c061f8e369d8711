backend: opensearch
url: http://127.0.0.1:9200
prefix: redraft          # the index is named PREFIX-FINGERPRINT
timeout_seconds: 10
ca_file: null            # the authority that signed the server's certificate, if the system does not know it
