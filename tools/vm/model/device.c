// SPDX-License-Identifier: GPL-2.0
/* -device ibs,processor=NAME[,hostile=LIST][,seed=N] gives every CPU a unit. */
#include "qemu/osdep.h"
#include "hw/boards.h"
#include "hw/qdev-properties.h"
#include "qapi/error.h"
#include "unit.h"

struct ibs_device {
	DeviceState parent;
	char *processor;
	char *hostile;
	uint32_t seed;
};

#define SOURCES(l3, peer, remote) \
	{ [LEVEL_L3] = (l3), [LEVEL_PEER_CACHE] = (peer), [LEVEL_REMOTE_CACHE] = (remote) }

static const struct processor processors[] = {
	{ "noibs" },
	{ "fam10h", 0x1f, .lvt_entry = 1, .errata = ERRATUM_420, .source = SOURCES(1, 2, 2) },
	{ "fam15h", 0xff, .errata = ERRATUM_717 | ERRATUM_718, .source = SOURCES(1, 2, 2) },
	{ "zen3", 0x3ff, .errata = ERRATUM_1293, .later_fields = true, .source = SOURCES(2, 2, 4) },
	{ "zen4", 0xbff, .later_fields = true, .source = SOURCES(1, 2, 5) },
	{ "zen5", 0x81bff, .later_fields = true, .source = SOURCES(1, 2, 5) },
};

static const struct processor *find_processor(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(processors); i++)
		if (!g_strcmp0(name, processors[i].name))
			return &processors[i];
	return NULL;
}

static void ibs_realize(DeviceState *state, Error **errp)
{
	struct ibs_device *device = container_of(state, struct ibs_device, parent);
	const struct processor *processor = find_processor(device->processor);
	MachineState *machine = MACHINE(qdev_get_machine());
	unsigned int behaviours = 0;
	CPUState *cpu;

	if (!processor) {
		error_setg(errp, "'processor' must name one of the model's presets");
		return;
	}
	if (machine->smp.cpus > CACHES_MAX_CPUS) {
		error_setg(errp, "the model has room for %d CPUs", CACHES_MAX_CPUS);
		return;
	}
	if (device->hostile && !hostile_parse(device->hostile, &behaviours, errp))
		return;

	caches_init(machine);
	CPU_FOREACH(cpu) {
		struct ibs_unit *unit = g_new0(struct ibs_unit, 1);
		guint32 seeds[] = { device->seed, cpu->cpu_index };

		unit->env = cpu->env_ptr;
		unit->processor = processor;
		unit->behaviours = behaviours;
		unit->random = g_rand_new_with_seed_array(seeds, ARRAY_SIZE(seeds));
		unit->caches = caches_of_cpu(cpu->cpu_index);
		unit->env->ibs = unit;
		ibs_reset(unit->env);
	}
}

static Property ibs_properties[] = {
	DEFINE_PROP_STRING("processor", struct ibs_device, processor),
	DEFINE_PROP_STRING("hostile", struct ibs_device, hostile),
	DEFINE_PROP_UINT32("seed", struct ibs_device, seed, 0),
	DEFINE_PROP_END_OF_LIST(),
};

static void ibs_class_init(ObjectClass *object_class, void *data)
{
	DeviceClass *class = DEVICE_CLASS(object_class);

	class->desc = "AMD instruction-based sampling";
	class->realize = ibs_realize;
	class->hotpluggable = false;
	device_class_set_props(class, ibs_properties);
}

static const TypeInfo ibs_types[] = {
	{
		.name = "ibs",
		.parent = TYPE_DEVICE,
		.instance_size = sizeof(struct ibs_device),
		.class_init = ibs_class_init,
	},
};

DEFINE_TYPES(ibs_types)
