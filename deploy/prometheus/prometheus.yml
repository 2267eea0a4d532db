# Watches the rigs that rigs.yml lists. The rules and the dashboard need the job's name to be adit.
global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files: [alerts.yml]

scrape_configs:
  - job_name: adit
    file_sd_configs:
      - files: [rigs.yml]
