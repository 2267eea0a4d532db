groups:
  - name: adit
    rules:
      - alert: AditNoRigs
        expr: absent(up{job="adit"})
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: Prometheus knows of no rig

      - alert: AditRigDown
        expr: up{job="adit"} == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} does not answer"

      - alert: AditRigRestarting
        expr: changes(process_start_time_seconds{job="adit"}[1h]) >= 3
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} keeps restarting"

      - alert: AditNotEarning
        # A sum, so that going from one of these states to the other does not start the wait again.
        expr: sum by (instance) (adit_state{state=~"not earning|starting"} or adit_group_state{state=~"not earning|starting"}) > 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} earns nothing on some or all devices; its /healthz says why"

      - alert: AditNoPool
        expr: max by (instance) (adit_pool_up) == 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} gets no work from any pool"

      - alert: AditSharesRefused
        # The count keeps one late share among a few from firing it.
        expr: |
          sum by (instance) (increase(adit_pool_shares_total{outcome=~"rejected|late"}[30m])) > 3
            > 0.05 * sum by (instance) (increase(adit_pool_shares_total[30m]))
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "The pool refuses over 5% of the shares of {{ $labels.instance }}"

      - alert: AditDeviceOut
        expr: sum by (instance, device) (adit_device_state{state=~"loading|restarting|dropped"}) > 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "Device {{ $labels.device }} of {{ $labels.instance }} is out of use"

      - alert: AditDeviceSlow
        # Rates compare only while the device hashes, and within one algorithm. A rig with several labels each rate with its own.
        expr: |
          avg_over_time(adit_device_hashes_per_second[5m]) < 0.7 * avg_over_time(adit_device_hashes_per_second[6h])
            and on (instance, device) adit_device_state{state="hashing"} == 1
            unless on (instance, algorithm) count by (instance) (group by (instance, algorithm) (last_over_time(adit_info[6h]))) > 1
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "Device {{ $labels.device }} of {{ $labels.instance }} is under 70% of its usual rate"

      - alert: AditDeviceUnstable
        expr: increase(adit_device_faults_total[1h]) + increase(adit_device_invalid_results_total[1h]) > 2.5
        labels: {severity: warning}
        annotations:
          summary: "Device {{ $labels.device }} of {{ $labels.instance }} fails or computes wrong hashes"

      - alert: AditGPUHot
        expr: adit_device_temperature_celsius{device!="cpu"} > 85
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "GPU {{ $labels.device }} of {{ $labels.instance }} is at {{ $value }} °C"
