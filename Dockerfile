FROM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG VERSION
RUN CGO_ENABLED=0 go build -trimpath -ldflags "-s -w -X adit/internal/cli.stampedVersion=$VERSION" -o adit ./cmd/adit

# adit and NVIDIA's driver, which the container runtime mounts, both need glibc.
FROM debian:12-slim
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /src/adit /usr/local/bin/
# compute is CUDA, and utility is NVML.
ENV NVIDIA_DRIVER_CAPABILITIES=compute,utility
ENV CUDA_CACHE_PATH=/tmp/cuda XDG_CACHE_HOME=/tmp
USER 65532:65532
ENTRYPOINT ["adit"]
