# For promtool test rules. A sample is a minute. In each test the rig bad must fire, and the others must not.
rule_files: [alerts.yml]

tests:
  - name: no rig at all
    interval: 1m
    input_series:
      - {series: 'up{job="adit", instance="gone"}', values: 1x10 stale}
      - {series: 'up{job="other", instance="other"}', values: 1x20}
    alert_rule_test:
      - {alertname: AditNoRigs, eval_time: 15m}
      - alertname: AditNoRigs
        eval_time: 16m
        exp_alerts:
          - exp_labels: {severity: critical, job: adit}
            exp_annotations: {summary: Prometheus knows of no rig}

  - name: a rig is down
    interval: 1m
    input_series:
      - {series: 'up{job="adit", instance="bad"}', values: 1 0 0 0}
      - {series: 'up{job="adit", instance="rebooting"}', values: 1 1 0 0}
      - {series: 'up{job="other", instance="other"}', values: 0 0 0 0}
    alert_rule_test:
      - alertname: AditRigDown
        eval_time: 3m
        exp_alerts:
          - exp_labels: {severity: critical, job: adit, instance: bad}
            exp_annotations: {summary: bad does not answer}

  - name: a rig keeps restarting
    interval: 1m
    input_series:
      - {series: 'process_start_time_seconds{job="adit", instance="bad"}', values: 1 2 3 4}
      - {series: 'process_start_time_seconds{job="adit", instance="tuned"}', values: 1 2 3 3}
    alert_rule_test:
      - alertname: AditRigRestarting
        eval_time: 3m
        exp_alerts:
          - exp_labels: {severity: warning, job: adit, instance: bad}
            exp_annotations: {summary: bad keeps restarting}

  - name: a rig earns nothing
    interval: 1m
    input_series:
      - {series: 'adit_state{instance="bad", state="starting"}', values: 1 0 0 1 0 0}
      - {series: 'adit_state{instance="bad", state="not earning"}', values: 0 1 1 0 1 1}
      - {series: 'adit_state{instance="failed-over", state="not earning"}', values: 1 1 0 0 0 1}
      - {series: 'adit_state{instance="cooling", state="paused"}', values: 1x5}
      - {series: 'adit_state{instance="a-card-short", state="degraded"}', values: 1x5}
      - {series: 'adit_group_state{instance="bad-cpu", group="cpu", state="not earning"}', values: 1x5}
    alert_rule_test:
      - {alertname: AditNotEarning, eval_time: 4m}
      - alertname: AditNotEarning
        eval_time: 5m
        exp_alerts:
          - exp_labels: {severity: critical, instance: bad}
            exp_annotations: {summary: bad earns nothing on some or all devices; its /healthz says why}
          - exp_labels: {severity: critical, instance: bad-cpu}
            exp_annotations: {summary: bad-cpu earns nothing on some or all devices; its /healthz says why}

  - name: every pool is down
    interval: 1m
    input_series:
      - {series: 'adit_pool_up{instance="bad", pool="0"}', values: 0x5}
      - {series: 'adit_pool_up{instance="bad", pool="1"}', values: 0x5}
      - {series: 'adit_pool_up{instance="on-backup", pool="0"}', values: 0x5}
      - {series: 'adit_pool_up{instance="on-backup", pool="1"}', values: 1x5}
    alert_rule_test:
      - {alertname: AditNoPool, eval_time: 4m}
      - alertname: AditNoPool
        eval_time: 5m
        exp_alerts:
          - exp_labels: {severity: critical, instance: bad}
            exp_annotations: {summary: bad gets no work from any pool}

  - name: shares are refused
    interval: 1m
    input_series:
      - {series: 'adit_pool_shares_total{instance="bad", outcome="accepted"}', values: 0+30x30}
      - {series: 'adit_pool_shares_total{instance="bad", outcome="rejected"}', values: 0+1x30}
      - {series: 'adit_pool_shares_total{instance="bad", outcome="late"}', values: 0+1x30}
      - {series: 'adit_pool_shares_total{instance="busy", outcome="accepted"}', values: 0+30x30}
      - {series: 'adit_pool_shares_total{instance="busy", outcome="late"}', values: 0+1x30}
      - {series: 'adit_pool_shares_total{instance="unlucky", outcome="accepted"}', values: 0x10 3x20}
      - {series: 'adit_pool_shares_total{instance="unlucky", outcome="late"}', values: 0x10 1x20}
    alert_rule_test:
      - alertname: AditSharesRefused
        eval_time: 30m
        exp_alerts:
          - exp_labels: {severity: warning, instance: bad}
            exp_annotations: {summary: The pool refuses over 5% of the shares of bad}

  - name: a device goes from one idle state to another
    interval: 1m
    input_series:
      - {series: 'adit_device_state{instance="bad", device="1", state="restarting"}', values: 1 1 0 0 0 0}
      - {series: 'adit_device_state{instance="bad", device="1", state="dropped"}', values: 0 0 1 1 1 1}
      - {series: 'adit_device_state{instance="cooling", device="0", state="paused"}', values: 1x5}
      - {series: 'adit_device_state{instance="started", device="0", state="loading"}', values: 0 0 0 1 1 1}
    alert_rule_test:
      - alertname: AditDeviceOut
        eval_time: 5m
        exp_alerts:
          - exp_labels: {severity: critical, instance: bad, device: "1"}
            exp_annotations: {summary: Device 1 of bad is out of use}

  - name: a device slows down
    interval: 1m
    input_series:
      - {series: 'adit_device_hashes_per_second{instance="bad", device="0"}', values: 100x120 50x30}
      - {series: 'adit_device_state{instance="bad", device="0", state="hashing"}', values: 1x150}
      - {series: 'adit_info{instance="bad", algorithm="x11", version="1"}', values: 1x120}
      - {series: 'adit_info{instance="bad", algorithm="x11", version="2"}', values: _x120 1x30}
      - {series: 'adit_device_hashes_per_second{instance="warm", device="0"}', values: 100x120 80x30}
      - {series: 'adit_device_state{instance="warm", device="0", state="hashing"}', values: 1x150}
      - {series: 'adit_device_hashes_per_second{instance="paused", device="0"}', values: 100x120 0x30}
      - {series: 'adit_device_state{instance="paused", device="0", state="hashing"}', values: 1x120 0x30}
      - {series: 'adit_device_hashes_per_second{instance="switched", device="0"}', values: 100x120 50x30}
      - {series: 'adit_device_state{instance="switched", device="0", state="hashing"}', values: 1x150}
      - {series: 'adit_info{instance="switched", algorithm="x11"}', values: 1x120}
      - {series: 'adit_info{instance="switched", algorithm="x17"}', values: _x120 1x30}
    alert_rule_test:
      - alertname: AditDeviceSlow
        eval_time: 150m
        exp_alerts:
          - exp_labels: {severity: warning, instance: bad, device: "0"}
            exp_annotations: {summary: Device 0 of bad is under 70% of its usual rate}

  - name: a device is slow on a rig with two algorithms
    interval: 1m
    input_series:
      - {series: 'adit_info{instance="bad", algorithm="kawpow"}', values: 1x150}
      - {series: 'adit_info{instance="bad", algorithm="yespower"}', values: 1x150}
      - {series: 'adit_device_state{instance="bad", algorithm="kawpow", device="0", state="hashing"}', values: 1x150}
      - {series: 'adit_device_hashes_per_second{instance="bad", algorithm="kawpow", device="0"}', values: 100x120 30x30}
    alert_rule_test:
      - alertname: AditDeviceSlow
        eval_time: 150m
        exp_alerts:
          - exp_labels: {severity: warning, instance: bad, algorithm: kawpow, device: "0"}
            exp_annotations: {summary: Device 0 of bad is under 70% of its usual rate}

  - name: a device fails and errs
    interval: 1m
    input_series:
      - {series: 'adit_device_faults_total{instance="bad", device="0"}', values: 0x30 1x30}
      - {series: 'adit_device_invalid_results_total{instance="bad", device="0"}', values: 0x30 2x30}
      - {series: 'adit_device_faults_total{instance="hiccup", device="0"}', values: 0x30 1x30}
      - {series: 'adit_device_invalid_results_total{instance="hiccup", device="0"}', values: 0x30 1x30}
    alert_rule_test:
      - alertname: AditDeviceUnstable
        eval_time: 60m
        exp_alerts:
          - exp_labels: {severity: warning, instance: bad, device: "0"}
            exp_annotations: {summary: Device 0 of bad fails or computes wrong hashes}

  - name: a GPU is hot
    interval: 1m
    input_series:
      - {series: 'adit_device_temperature_celsius{instance="bad", device="0"}', values: 88x5}
      - {series: 'adit_device_temperature_celsius{instance="warm", device="0"}', values: 85x5}
      - {series: 'adit_device_temperature_celsius{instance="warm", device="cpu"}', values: 95x5}
    alert_rule_test:
      - alertname: AditGPUHot
        eval_time: 5m
        exp_alerts:
          - exp_labels: {severity: warning, instance: bad, device: "0"}
            exp_annotations: {summary: GPU 0 of bad is at 88 °C}
