package config

import (
	"time"

	"adit/internal/device/cpu"
	"adit/internal/device/nvidia/nvml"
	"adit/internal/pool"
	"adit/internal/rig/hardware"
)

var table = []section{
	{"Pools", poolOptions},
	{"Connection", connectionOptions},
	{"Limits", limitOptions},
	{"Solo mining", soloOptions},
	{"Devices", deviceOptions},
	{"Output", outputOptions},
	{"Monitoring", monitoringOptions},
	{"Process", processOptions},
	{"", ignoredOptions},
}

var poolOptions = []*option{
	{name: "algo", short: 'a', value: "NAME", help: "the algorithm; 'adit algos' lists them",
		set: field(func(s *Settings) *string { return &s.Algorithm }, readName)},
	{name: "url", short: 'o', value: "URL", traits: secret, help: "a pool or node: stratum+tcp://, stratum+ssl://, http:// or https://, then [USER[:PASS]@]HOST:PORT; each repeat adds a backup",
		setPool: text(func(p *pool.Config) *string { return &p.URL })},
	{name: "user", short: 'u', value: "USER", help: "the login at the latest pool and at Stratum pools with none, often a wallet address; a node's stays with that node",
		setPool: text(func(p *pool.Config) *string { return &p.User })},
	{name: "pass", short: 'p', value: "PASS", traits: secret, help: "its password",
		setPool: text(func(p *pool.Config) *string { return &p.Password })},
	{name: "userpass", short: 'O', value: "USER:PASS", traits: secret, help: "both at once"}, // see splitLogins
	{name: "pool-name", value: "NAME", help: "the latest pool's name in the log and the API",
		setPool: text(func(p *pool.Config) *string { return &p.Name })},
	{name: "pool-algo", value: "NAME", help: "its algorithm, if not that of -a", setPool: setPoolAlgorithm},
	{name: "pool-disabled", value: "1", help: "leave it out", setPool: setDisabled},
	{name: "pool-scantime", value: "SECONDS", help: "its own --scantime", setPool: setScanTime},
	{name: "pool-time-limit", value: "SECONDS", help: "its own --time-limit", setPool: setTimeLimit},
	{name: "pool-shares-limit", value: "N", help: "its own --shares-limit", setPool: setSharesLimit},
	{name: "pool-max-diff", value: "X", help: "its own --max-diff", setPool: setMaxDifficulty},
	{name: "pool-max-rate", value: "RATE", help: "its own --max-rate", setPool: setMaxRate},
	{name: "scratchpad", short: 'k', value: "FILE", traits: secret, help: "a file or URL with the chain's scratchpad, for wildkeccak only",
		set: text(func(s *Settings) *string { return &s.Scratchpad })},
	{name: "benchmark", help: "mine offline, with no pool; with -a all, measure every algorithm",
		set: on(func(s *Settings) *bool { return &s.Benchmark })},
}

var connectionOptions = []*option{
	{name: "retries", short: 'r', value: "N", help: "retries after a failed connection; -1 is for ever (default -1, or 1 with backups)",
		set: whole(func(s *Settings) *int { return &s.Connection.Retries }, -1, 9999)},
	{name: "retry-pause", short: 'R', value: "SECONDS", help: "the pause before a retry (default 30, or 5 with backups)",
		set: seconds(func(s *Settings) *time.Duration { return &s.Connection.RetryPause }, 1, 9999)},
	{name: "timeout", short: 'T', value: "SECONDS", help: "the longest wait for a pool (default 300, or 60 with backups)",
		set: seconds(func(s *Settings) *time.Duration { return &s.Connection.Timeout }, 1, 99999)},
	{name: "proxy", short: 'x', value: "URL", traits: secret, help: "socks4://, socks4a://, socks5://, socks5h:// or http://, then [USER:PASS@]HOST:PORT",
		set: text(func(s *Settings) *string { return &s.Connection.Proxy })},
	{name: "cert", value: "FILE", help: "the certificates to trust for TLS, in place of the system's",
		set: text(func(s *Settings) *string { return &s.Connection.CertFile })},
	{name: "diff-factor", short: 'f', value: "X", help: "divide the pool's difficulty by X; with this or -m, even as 1, adit does not learn the pool's factor itself", set: setDifficultyFactor},
	{name: "diff", value: "X", sameAs: "diff-factor", set: setDifficultyFactor},
	{name: "diff-multiplier", short: 'm', value: "X", sameAs: "diff-factor", help: "multiply it by X", set: setDifficultyMultiplier},
	{name: "submit-stale", help: "send shares even after a clean job has replaced theirs",
		set: on(func(s *Settings) *bool { return &s.Connection.SubmitStale })},
	{name: "vote", value: "N", help: "the block reward to vote for, with -a heavy only (default 0, no vote)",
		set: whole(func(s *Settings) *int { return &s.Connection.Vote }, 0, 0xffff)},
	{name: "no-extranonce", help: "do not send mining.extranonce.subscribe", set: setNoExtranonce},
	{name: "no-stratum", sameAs: "no-extranonce", set: setNoExtranonce},
	{name: "allow-redirect", traits: added, help: "follow client.reconnect to other hosts too",
		set: on(func(s *Settings) *bool { return &s.Connection.AllowRedirect })},
	{name: "user-agent", value: "NAME/VERSION", traits: added, help: "what adit calls itself at the pool",
		set: text(func(s *Settings) *string { return &s.Connection.UserAgent })},
}

var setNoExtranonce = on(func(s *Settings) *bool { return &s.Connection.NoExtranonce })

var limitOptions = []*option{
	{name: "time-limit", value: "SECONDS", traits: common, help: "stop this long after hashing starts, or move to the next pool; 0 is never", setPool: setTimeLimit},
	{name: "shares-limit", value: "N", traits: common, help: "the same after so many shares", setPool: setSharesLimit},
	{name: "max-diff", value: "X", traits: common, help: "pause while the network's difficulty is above X", setPool: setMaxDifficulty},
	{name: "resume-diff", value: "X", help: "and go on at or under X",
		set: number(func(s *Settings) *float64 { return &s.Connection.ResumeDifficulty }, 0, huge)},
	{name: "max-rate", value: "RATE", traits: common, help: "pause while the network's hash rate is above RATE, which may end in K, M, G or T", setPool: setMaxRate},
	{name: "resume-rate", value: "RATE", help: "and go on at or under RATE",
		set: field(func(s *Settings) *float64 { return &s.Connection.ResumeRate }, value.rate)},
	{name: "max-temp", value: "CELSIUS", help: "pause a GPU while it is hotter",
		set: number(func(s *Settings) *float64 { return &s.Cards.MaxCelsius }, 0, 200, "C")},
	{name: "resume-temp", value: "CELSIUS", help: "and go on at or under this (default 5 under --max-temp)",
		set: number(func(s *Settings) *float64 { return &s.Cards.ResumeCelsius }, 0, 200, "C")},
}

var soloOptions = []*option{
	{name: "coinbase-addr", value: "ADDRESS", traits: added, help: "the address that blocks pay",
		set: text(func(s *Settings) *string { return &s.Connection.CoinbaseAddress })},
	{name: "scantime", short: 's', value: "SECONDS", traits: common, help: "the time between polls of a node (default 10)", setPool: setScanTime},
	{name: "no-longpoll", help: "do not hold a request open for the next block", set: on(func(s *Settings) *bool { return &s.Connection.NoLongPoll })},
	{name: "no-gbt", help: "never call getblocktemplate", set: on(func(s *Settings) *bool { return &s.Connection.NoGBT })},
	{name: "no-getwork", traits: added, help: "never call getwork", set: on(func(s *Settings) *bool { return &s.Connection.NoGetwork })},
}

var deviceOptions = []*option{
	{name: "devices", short: 'd', value: "LIST", help: "GPU numbers, parts of GPU names, and 'cpu' (default every GPU, or with no NVIDIA driver the CPU)",
		set: items(func(s *Settings) *[]string { return &s.Devices.Names }, readName)},
	{name: "threads", short: 't', value: "N", help: "use only the first N GPUs; not CPU threads",
		set: whole(func(s *Settings) *int { return &s.Devices.GPULimit }, 0, 9999)},
	{name: "intensity", short: 'i', value: "LIST", help: "2^N nonces a launch, N from 8 to 31, in the order of -d (default automatic)",
		set: items(func(s *Settings) *[]float64 { return &s.Devices.Intensities }, readIntensity)},
	{name: "cpu-threads", value: "N", traits: added, help: "threads to hash on, if the CPU is used (default one for each processor, less one beside a GPU)",
		set: whole(func(s *Settings) *int { return &s.Devices.CPUThreads }, 1, 4096)},
	{name: "cpu-path", value: "PATH", traits: added, help: "the highest instruction set to use: interpreter, avx2, avx2-vaes, avx2-gfni, avx512 or avx512-gfni",
		set: field(func(s *Settings) *cpu.Path { return &s.Devices.CPUPath }, func(v value) (cpu.Path, error) { return cpu.ParsePath(v.text) })},
	{name: "shared-memory", value: "KIB", traits: added, help: "use at most this much of a GPU's shared memory, as a lesser card would", set: setSharedMemory},
	{name: "gpu-clock", value: "LIST", help: "lock core clocks at these MHz, or with a sign shift them, in the order of -d",
		set: items(func(s *Settings) *[]hardware.Change { return &s.Devices.CoreClocks }, readClock(nvml.CoreClock, nvml.CoreOffset))},
	{name: "mem-clock", value: "LIST", help: "the same for memory clocks",
		set: items(func(s *Settings) *[]hardware.Change { return &s.Devices.MemoryClocks }, readClock(nvml.MemoryClock, nvml.MemoryOffset))},
	{name: "plimit", value: "LIST", help: "power limits, such as 220W or 70%; a bare number is watts, or on Windows percent",
		set: items(func(s *Settings) *[]hardware.Change { return &s.Devices.PowerLimits }, readPowerLimit)},
	{name: "keep-clocks", help: "do not put clocks and power limits back at exit", set: on(func(s *Settings) *bool { return &s.Cards.KeepChanges })},
	{name: "exit-on-device-loss", traits: added, help: "exit when any device is dropped, so that a supervisor starts adit afresh",
		set: on(func(s *Settings) *bool { return &s.StopOnLoss })},
}

var outputOptions = []*option{
	{name: "quiet", short: 'q', help: "hide device rates and new blocks", set: on(func(s *Settings) *bool { return &s.Log.Quiet })},
	{name: "debug", short: 'D', help: "log more detail", set: on(func(s *Settings) *bool { return &s.Log.Debug })},
	{name: "protocol-dump", short: 'P', help: "log every message to and from the pool, with the password masked",
		set: on(func(s *Settings) *bool { return &s.Connection.ProtocolDump })},
	{name: "no-tui", traits: added, help: "plain lines in a terminal too, in place of the dashboard", set: on(func(s *Settings) *bool { return &s.Log.NoDashboard })},
	{name: "no-color", help: "no colour in the dashboard", set: on(func(s *Settings) *bool { return &s.Log.NoColor })},
	{name: "log-file", value: "FILE", traits: added, help: "append the log to a file as well", set: text(func(s *Settings) *string { return &s.Log.File })},
	{name: "log-format", value: "text|json", traits: added, help: "the form of log lines (default text)", set: setLogFormat},
	{name: "syslog", short: 'S', help: "log to syslog in place of standard output", set: setSyslog},
	{name: "syslog-prefix", value: "NAME", help: "the same, under this name", set: setSyslog},
	{name: "hide-diff", help: "share lines show the percent accepted, not the difficulty", set: on(hideDifficulty)},
	{name: "show-diff", sameAs: "hide-diff", set: fixed(hideDifficulty, false)},
	{name: "max-log-rate", value: "SECONDS", help: "the time between lines of device rates (default 3)", set: setRateInterval},
	{name: "statsavg", short: 'N', value: "N", help: "average rates over N thirds of a second (default 30)", set: setSamples},
}

func hideDifficulty(s *Settings) *bool { return &s.Log.HideDifficulty }

var monitoringOptions = []*option{
	{name: "api-bind", short: 'b', value: "[IP:]PORT", help: "where the TCP API listens; 0 is off (default 127.0.0.1:4068, or off in the demo)", set: setAPIAddress},
	{name: "api-remote", help: "let every client of the API switch pools and stop adit", set: on(func(s *Settings) *bool { return &s.apiText.remote })},
	{name: "api-allow", value: "LIST", help: "admit only these clients, each [W:]IP[/BITS]; W: lets it write, and 0/0 is everyone",
		set: text(func(s *Settings) *string { return &s.apiText.allow })},
	{name: "api-groups", value: "LIST", help: "more letters for --api-allow, each LETTER:COMMAND:COMMAND",
		set: text(func(s *Settings) *string { return &s.apiText.groups })},
	{name: "http-bind", value: "[IP:]PORT", traits: added, help: "serve the status page, /status, /healthz and /metrics (default off; the IP is 127.0.0.1)", set: setHTTPAddress},
	{name: "api-token", value: "TOKEN", traits: added | secret, help: "the Bearer token that the HTTP port asks for",
		set: text(func(s *Settings) *string { return &s.HTTP.Token })},
	{name: "api-cors", value: "ORIGIN", traits: added, help: "let web pages from this origin read the rig's status",
		set: text(func(s *Settings) *string { return &s.HTTP.Origin })},
	{name: "api-mode", value: "binary|http|both", traits: added,
		set: field(func(s *Settings) *string { return &s.apiText.mode }, func(v value) (string, error) { return v.oneOf("binary", "http", "both") })},
	{name: "api-http-port", value: "PORT", traits: added, set: whole(func(s *Settings) *int { return &s.apiText.httpPort }, 0, 65535)},
}

var processOptions = []*option{
	{name: "config", short: 'c', value: "FILE", traits: lineOnly | secret, help: "a JSON file or URL whose keys are the long options; the command line wins"}, // see Load
	{name: "background", short: 'B', help: "go on in the background", set: on(func(s *Settings) *bool { return &s.Process.Background })},
	{name: "cpu-priority", value: "0..5", help: "from 1, low, through 2, normal, to 5; 0 changes nothing",
		set: whole(func(s *Settings) *int { return &s.Process.Priority }, 0, 5)},
	{name: "cpu-affinity", value: "MASK", help: "run only on these processors, such as 0xf0",
		set: field(func(s *Settings) *uint64 { return &s.Process.Affinity }, value.mask)},
	{name: "ndevs", short: 'n', help: "list the GPUs, and exit", set: action(ListGPUs)},
	{name: "cputest", help: "print each algorithm's hash of a header of zeros, and exit", set: action(HashZeros)},
	{name: "version", short: 'V', help: "show the version", set: action(ShowVersion)},
	{name: "help", short: 'h', help: "show this help", set: action(ShowHelp)},
}

const (
	tunedByAdit = "adit sizes its launches itself"
	obsolete    = "it is obsolete"
	noMulticast = "adit does not announce its API"
)

var ignoredOptions = []*option{
	{name: "launch-config", short: 'l', value: "X", ignored: tunedByAdit},
	{name: "lookup-gap", short: 'L', value: "X", ignored: tunedByAdit},
	{name: "interactive", value: "X", ignored: tunedByAdit},
	{name: "bfactor", value: "X", ignored: tunedByAdit},
	{name: "no-autotune", ignored: tunedByAdit},
	{name: "cuda-schedule", value: "X", ignored: "adit always sleeps while it waits for a GPU"},
	{name: "texture-cache", value: "X", ignored: obsolete},
	{name: "trust-pool", ignored: obsolete},
	{name: "pstate", value: "X", ignored: obsolete},
	{name: "tlimit", value: "X", ignored: "use --max-temp to keep a card cool"},
	{name: "led", value: "X", ignored: obsolete},
	{name: "api-mcast", ignored: noMulticast},
	{name: "api-mcast-addr", value: "X", ignored: noMulticast},
	{name: "api-mcast-code", value: "X", traits: secret, ignored: noMulticast},
	{name: "api-mcast-port", value: "X", ignored: noMulticast},
	{name: "api-mcast-des", value: "X", ignored: noMulticast},
	{name: "api-control", traits: added, ignored: "the HTTP port only reads"},
	{name: "segwit", traits: added, ignored: "adit uses segwit wherever the node does"},
}
