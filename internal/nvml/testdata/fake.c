// A stand-in for libnvidia-ml.so.1 with one card. With -DOLD it lacks what old drivers lack, and a fan.
// To check it against NVIDIA's declarations: cc -fsyntax-only -include nvml.h fake.c
#include <stdio.h>
#include <string.h>

#ifndef NVML_API_VERSION
typedef int nvmlReturn_t, nvmlTemperatureSensors_t, nvmlClockType_t, nvmlPstates_t;
typedef struct nvmlDevice_st *nvmlDevice_t;
typedef struct { char busIdLegacy[16]; unsigned domain, bus, device, pciDeviceId, pciSubSystemId; char busId[32]; } nvmlPciInfo_t;
typedef struct { unsigned version, fan, speed; } nvmlFanSpeedInfo_t;
enum { NVML_ERROR_INVALID_ARGUMENT = 2, NVML_ERROR_NOT_SUPPORTED = 3, NVML_ERROR_NOT_FOUND = 6 };
enum { NVML_TEMPERATURE_GPU = 0, NVML_CLOCK_GRAPHICS = 0, NVML_CLOCK_MEM = 2 };
#define nvmlFanSpeedInfo_v1 0x100000c
#endif
_Static_assert(sizeof(nvmlPciInfo_t) == 68 && nvmlFanSpeedInfo_v1 == 0x100000c, "layout");
_Static_assert(NVML_TEMPERATURE_GPU == 0 && NVML_CLOCK_GRAPHICS == 0 && NVML_CLOCK_MEM == 2, "constants");

static unsigned limit = 300000, locks[3];
static int offsets[3];

// A call on a card does its work only if the handle is the one given out and the condition holds.
#define ON_CARD(condition, ...) { \
	void *given; \
	memcpy(&given, &card, sizeof given); \
	if (given != &limit || !(condition)) return NVML_ERROR_INVALID_ARGUMENT; \
	__VA_ARGS__; \
	return 0; \
}

nvmlReturn_t nvmlInit_v2(void) { return 0; }
const char *nvmlErrorString(nvmlReturn_t r) { return r == NVML_ERROR_NOT_FOUND ? "Not Found" : "Other"; }
nvmlReturn_t nvmlSystemGetDriverVersion(char *text, unsigned size) { return snprintf(text, size, "580.95.05") < 0; }

nvmlReturn_t nvmlDeviceGetHandleByPciBusId_v2(const char *address, nvmlDevice_t *card) {
	void *given = &limit;
	memcpy(card, &given, sizeof given);
	return strcmp(address, "0000:2B:00.0") ? NVML_ERROR_NOT_FOUND : 0;
}

nvmlReturn_t nvmlDeviceGetIndex(nvmlDevice_t card, unsigned *index) ON_CARD(1, *index = 3)
nvmlReturn_t nvmlDeviceGetPciInfo_v3(nvmlDevice_t card, nvmlPciInfo_t *pci) ON_CARD(1, memset(pci, 1, sizeof *pci); pci->pciDeviceId = 0x220410de)
nvmlReturn_t nvmlDeviceGetSerial(nvmlDevice_t card, char *text, unsigned size) ON_CARD(size >= 30, strcpy(text, "1320"))
nvmlReturn_t nvmlDeviceGetVbiosVersion(nvmlDevice_t card, char *text, unsigned size) ON_CARD(size >= 32, strcpy(text, "94.02"))
nvmlReturn_t nvmlDeviceGetTemperature(nvmlDevice_t card, nvmlTemperatureSensors_t sensor, unsigned *celsius) ON_CARD(sensor == NVML_TEMPERATURE_GPU, *celsius = 64)
nvmlReturn_t nvmlDeviceGetPowerUsage(nvmlDevice_t card, unsigned *milliwatts) ON_CARD(1, *milliwatts = 287500)
nvmlReturn_t nvmlDeviceGetPerformanceState(nvmlDevice_t card, nvmlPstates_t *state) ON_CARD(1, *state = 2)
nvmlReturn_t nvmlDeviceGetClockInfo(nvmlDevice_t card, nvmlClockType_t clock, unsigned *mhz)
	ON_CARD(clock == NVML_CLOCK_GRAPHICS || clock == NVML_CLOCK_MEM, *mhz = locks[clock] ? locks[clock] : (clock ? 9501 : 1695) + offsets[clock])

nvmlReturn_t nvmlDeviceGetPowerManagementLimit(nvmlDevice_t card, unsigned *milliwatts) ON_CARD(1, *milliwatts = limit)
nvmlReturn_t nvmlDeviceGetPowerManagementDefaultLimit(nvmlDevice_t card, unsigned *milliwatts) ON_CARD(1, *milliwatts = 350000)
nvmlReturn_t nvmlDeviceGetPowerManagementLimitConstraints(nvmlDevice_t card, unsigned *low, unsigned *high) ON_CARD(1, *low = 100000; *high = 400000)
nvmlReturn_t nvmlDeviceSetPowerManagementLimit(nvmlDevice_t card, unsigned milliwatts) ON_CARD(1, limit = milliwatts)

#ifdef OLD
nvmlReturn_t nvmlDeviceGetFanSpeed(nvmlDevice_t card, unsigned *percent) { return NVML_ERROR_NOT_SUPPORTED; }
#else
nvmlReturn_t nvmlDeviceGetFanSpeed(nvmlDevice_t card, unsigned *percent) ON_CARD(1, *percent = 55)
nvmlReturn_t nvmlDeviceGetFanSpeedRPM(nvmlDevice_t card, nvmlFanSpeedInfo_t *fan) ON_CARD(fan->version == nvmlFanSpeedInfo_v1 && !fan->fan, fan->speed = 1800)

nvmlReturn_t nvmlDeviceSetGpuLockedClocks(nvmlDevice_t card, unsigned low, unsigned high) ON_CARD(low && low == high, locks[0] = high)
nvmlReturn_t nvmlDeviceSetMemoryLockedClocks(nvmlDevice_t card, unsigned low, unsigned high) ON_CARD(low && low == high, locks[2] = high)
nvmlReturn_t nvmlDeviceResetGpuLockedClocks(nvmlDevice_t card) ON_CARD(1, locks[0] = 0)
nvmlReturn_t nvmlDeviceResetMemoryLockedClocks(nvmlDevice_t card) ON_CARD(1, locks[2] = 0)
nvmlReturn_t nvmlDeviceGetGpcClkVfOffset(nvmlDevice_t card, int *mhz) ON_CARD(1, *mhz = offsets[0])
nvmlReturn_t nvmlDeviceGetMemClkVfOffset(nvmlDevice_t card, int *mhz) ON_CARD(1, *mhz = offsets[2])
nvmlReturn_t nvmlDeviceSetGpcClkVfOffset(nvmlDevice_t card, int mhz) ON_CARD(1, offsets[0] = mhz)
nvmlReturn_t nvmlDeviceSetMemClkVfOffset(nvmlDevice_t card, int mhz) ON_CARD(1, offsets[2] = mhz)
#endif
