# packaging/release runs this, after it has worked out the version and written the completion scripts.
version: 2
project_name: adit

snapshot:
  version_template: "{{ .Env.ADIT_VERSION }}"

builds:
  - &build
    id: linux-amd64
    targets: [linux_amd64_v1]
    main: ./cmd/adit
    env: [CGO_ENABLED=0]
    flags: [-trimpath]
    ldflags: ["-s -w -X adit/internal/cli.stampedVersion={{ .Version }}"]
  - <<: *build
    id: linux-arm64
    targets: [linux_arm64_v8.0]
  - <<: *build
    id: windows-amd64
    targets: [windows_amd64_v1]
  - <<: *build
    id: darwin-arm64
    targets: [darwin_arm64_v8.0]
  # The release's test leaves this out: it takes a minute, and has no code that the others lack.
  - <<: *build
    id: darwin-amd64
    targets: [darwin_amd64_v1]
    skip: '{{ isEnvSet "ADIT_NO_INTEL_MAC" }}'

archives:
  - id: plain
    name_template: "adit_{{ .Version }}_{{ .Os }}_{{ .Arch }}"
    wrap_in_directory: true
    format_overrides:
      - {goos: windows, formats: [zip]}
    builds_info: &program {owner: root, group: root, mode: 0755}
    files:
      - {src: README.md, info: &text {owner: root, group: root, mode: 0644}}
      - {src: CHANGELOG.md, info: *text}
      - {src: "docs/*", info: *text}
      - {src: "packaging/completions/*", dst: completions, info: *text}

  # HiveOS takes all before the last hyphen for the miner's name, and wants a folder of that name. A + would be
  # escaped in the URL.
  - id: hiveos
    ids: [linux-amd64]
    name_template: 'adit-{{ replace (replace .Version "-" "_") "+" "_" }}'
    wrap_in_directory: adit
    builds_info: *program
    files:
      - {src: "packaging/hiveos/*.sh", strip_parent: true, info: *program}
      - {src: packaging/hiveos/h-manifest.conf, strip_parent: true, info: *text}

nfpms:
  - ids: [linux-amd64, linux-arm64]
    formats: [deb]
    file_name_template: "adit_{{ .Version }}_{{ .Arch }}"
    maintainer: The adit project
    section: utils
    description: |-
      proof-of-work miner for NVIDIA GPUs and CPUs
      It takes ccminer's options and config files, and answers on its API. The
      service mines only after it is given a pool and is enabled.
    dependencies: [libc6]
    recommends: [ca-certificates]
    umask: 0o022
    contents:
      - {src: packaging/deb/adit.service, dst: /lib/systemd/system/adit.service}
      - {src: packaging/deb/adit.conf, dst: /etc/adit/adit.conf, type: config|noreplace, file_info: {mode: 0600}}
      - {src: packaging/completions/adit.bash, dst: /usr/share/bash-completion/completions/adit}
      - {src: packaging/completions/_adit, dst: /usr/share/zsh/vendor-completions/_adit}
      - {src: packaging/completions/adit.fish, dst: /usr/share/fish/vendor_completions.d/adit.fish}
      - {src: packaging/completions/adit.ps1, dst: /usr/share/adit/adit.ps1}
      - {src: README.md, dst: /usr/share/doc/adit/README.md}
      - {src: CHANGELOG.md, dst: /usr/share/doc/adit/CHANGELOG.md}
      - {src: docs/, dst: /usr/share/doc/adit/docs}
    scripts:
      postinstall: packaging/deb/postinst
      preremove: packaging/deb/prerm
      postremove: packaging/deb/postrm

checksum:
  name_template: SHA256SUMS
