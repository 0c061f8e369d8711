serve:
  topology: fused        # all stages in one replica; split makes each a deployment that scales alone
  deadline_seconds: 5    # for a request; generators get half of what is left when their turn comes
  max_waiting: 256       # conversations at each ingress; fewer are let in if they would miss their deadline
  min_replicas: 1        # of each deployment
  max_replicas: 1
  upscale_seconds: 10    # of load, before a replica is added
  downscale_seconds: 300
  replica_cpus: 0.1      # that Ray reserves; 1 gives each replica a core, and makes a cluster grow with them
  generator_gpus: 0      # for each generator's replica, such as 0.25; needs the split topology
  handoff: Let me pass this to a colleague, who will reply shortly.  # for OpenAI clients; it may have {reason}
