// SPDX-License-Identifier: MIT
#include "selftests/testbed/machine.h"

#include <linux/pci_regs.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#define SLOT 4
#define CONFIG_ADDRESS(offset) (0x80000000U | SLOT << 11 | (offset))
#define POLL_US 1000
#define MAX_POLLS 60000

struct channel {
	int fd;
	FILE *answers;
};

static struct {
	pid_t pid;
	struct channel qtest, qmp;
	char *answer;
	size_t answer_size;
	struct dpu_link link;
	struct dpu_command queue[DPU_LINK_MIN_CAPACITY];
} machine;

/* Sends a line, and returns what follows @success in the answer. */
static __attribute__((format(printf, 3, 4))) const char *
ask(struct channel *channel, const char *success, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	vdprintf(channel->fd, format, arguments);
	va_end(arguments);
	if (getline(&machine.answer, &machine.answer_size, channel->answers) < 0)
		fail_msg("QEMU has gone");
	if (strncmp(machine.answer, success, strlen(success)))
		fail_msg("QEMU answered %s", machine.answer);
	return machine.answer + strlen(success);
}

#define qtest(...) ask(&machine.qtest, "OK", __VA_ARGS__)
#define qmp(...) ask(&machine.qmp, "{\"return\"", __VA_ARGS__)

void bus_write(u64 address, const void *data, size_t size)
{
	char *text = test_malloc(2 * size + 1);

	for (size_t i = 0; i < size; i++)
		sprintf(text + 2 * i, "%02x", ((const u8 *)data)[i]);
	qtest("write %#lx %zu 0x%s\n", address, size, text);
	test_free(text);
}

void bus_read(u64 address, void *data, size_t size)
{
	const char *text = qtest("read %#lx %zu\n", address, size) + strlen(" 0x");

	for (size_t i = 0; i < size; i++)
		((u8 *)data)[i] = strtoul((char[]){ text[2 * i], text[2 * i + 1], 0 }, NULL, 16);
}

void config_write(u8 offset, u32 value)
{
	qtest("outl 0xcf8 %#x\n", CONFIG_ADDRESS(offset));
	qtest("outl 0xcfc %#x\n", value);
}

u32 config_read(u8 offset)
{
	qtest("outl 0xcf8 %#x\n", CONFIG_ADDRESS(offset));
	return strtoul(qtest("inl 0xcfc\n"), NULL, 16);
}

void register_write(u32 offset, u32 value)
{
	bus_write(REGISTERS_ADDRESS + offset, &value, sizeof(value));
}

u32 register_read(u32 offset)
{
	u32 value;

	bus_read(REGISTERS_ADDRESS + offset, &value, sizeof(value));
	return value;
}

void await_register(u32 offset, u32 value)
{
	for (int i = 0; i < MAX_POLLS && register_read(offset) != value; i++)
		usleep(POLL_US);
	assert_int_equal(register_read(offset), value);
}

bool take_interrupt(void)
{
	u32 message;

	bus_read(MSI_ADDRESS, &message, sizeof(message));
	if (message)
		bus_write(MSI_ADDRESS, &(u32){ 0 }, sizeof(message));
	return message;
}

void await_interrupt(void)
{
	for (int i = 0; !take_interrupt(); i++) {
		assert_true(i < MAX_POLLS);
		usleep(POLL_US);
	}
}

void set_fault(const char *fault)
{
	qmp("{'execute':'qom-set','arguments':{'path':'rank','property':'fault','value':'%s'}}\n",
	    fault);
}

void window_read(unsigned int dpu, u32 address, u8 *data, u32 size)
{
	u64 line[DPU_NR_CIS];

	for (u32 done = 0; done < size; done += DPU_MRAM_ALIGN) {
		bus_read(WINDOW_ADDRESS + dpu_window_offset(dpu_member_of(dpu), address + done),
			 line, sizeof(line));
		dpu_transpose_line(line, line);
		memcpy(data + done, &line[dpu_ci_of(dpu)], DPU_MRAM_ALIGN);
	}
}

static int commit(struct dpu_port *port __attribute__((unused)), const u64 words[DPU_NR_CIS])
{
	u8 line[DPU_LINE_SIZE];

	dpu_transpose_line(line, words);
	bus_write(WINDOW_ADDRESS + DPU_WINDOW_COMMAND, line, sizeof(line));
	return 0;
}

static int update(struct dpu_port *port __attribute__((unused)), u64 words[DPU_NR_CIS])
{
	bus_read(WINDOW_ADDRESS + DPU_WINDOW_RESULT, words, DPU_LINE_SIZE);
	dpu_transpose_line(words, words);
	return 0;
}

static int run(struct dpu_link *link, struct dpu_command *commands, unsigned int count)
{
	return dpu_link_run_on(link, &(struct dpu_port){ commit, update }, commands, count);
}

static int relax(struct dpu_link *link __attribute__((unused)))
{
	usleep(POLL_US);
	return 0;
}

struct dpu_link *machine_link(void)
{
	return &machine.link;
}

void reset_rank(void)
{
	const struct dpu_clock clock = { register_read(DPU_PCI_FCK_MHZ),
					 register_read(DPU_PCI_DIVIDER) };
	u64 byte_order[DPU_NR_CIS];

	assert_int_equal(dpu_control_probe(&machine.link, byte_order), 0);
	assert_int_equal(dpu_control_reset(&machine.link, &clock, DPU_ALL_DPUS), 0);
}

/* Returns QEMU's end. */
static int open_channel(struct channel *channel)
{
	int fds[2];

	assert_int_equal(socketpair(AF_UNIX, SOCK_STREAM, 0, fds), 0);
	channel->fd = fds[0];
	channel->answers = fdopen(fds[0], "r");
	return fds[1];
}

static void spawn_qemu(const char *properties)
{
	int qtest_fd = open_channel(&machine.qtest), qmp_fd = open_channel(&machine.qmp);
	char command[1024];

	snprintf(
		command, sizeof(command),
		"exec \"$0\" -nodefaults -display none -L /usr/share/qemu -L /usr/share/seabios "
		"-machine q35 -m %dB -accel qtest -qtest chardev:qtest -qtest-log none "
		"-chardev socket,id=qtest,fd=%d -chardev socket,id=qmp,fd=%d -mon qmp,mode=control "
		"-device upmem-dimm,id=rank,addr=%d%s",
		RAM_SIZE, qtest_fd, qmp_fd, SLOT, properties);
	machine.pid = fork();
	assert_true(machine.pid >= 0);
	if (!machine.pid) {
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		execlp("sh", "sh", "-c", command, BUILD_DIR "/qemu-testbed/qemu-system-x86_64",
		       NULL);
		_exit(EXIT_FAILURE);
	}
	close(qtest_fd);
	close(qmp_fd);
}

/* What firmware and a driver would do. */
static void configure_device(void)
{
	u8 msi = config_read(PCI_CAPABILITY_LIST);

	config_write(PCI_BASE_ADDRESS_0, REGISTERS_ADDRESS);
	config_write(PCI_BASE_ADDRESS_2, (u32)WINDOW_ADDRESS);
	config_write(PCI_BASE_ADDRESS_3, WINDOW_ADDRESS >> 32);
	config_write(PCI_COMMAND, PCI_COMMAND_MEMORY | PCI_COMMAND_MASTER);

	while (msi && (u8)config_read(msi) != PCI_CAP_ID_MSI)
		msi = config_read(msi) >> 8;
	assert_int_not_equal(msi, 0);
	config_write(msi + PCI_MSI_ADDRESS_LO, MSI_ADDRESS);
	config_write(msi + PCI_MSI_DATA_64, 1);
	config_write(msi, PCI_MSI_FLAGS_ENABLE << 16);
}

void machine_start(const char *properties)
{
	signal(SIGPIPE, SIG_IGN);
	spawn_qemu(properties);
	ask(&machine.qmp, "{\"QMP\"", "\n");
	qmp("{'execute':'qmp_capabilities'}\n");
	configure_device();
	machine.link = (struct dpu_link){
		.run = run,
		.relax = relax,
		.queue = machine.queue,
		.capacity = ARRAY_SIZE(machine.queue),
		.cis = DPU_ALL_CIS,
	};
}

int machine_setup(void **state __attribute__((unused)))
{
	machine_start("");
	reset_rank();
	return 0;
}

int machine_stop(void **state __attribute__((unused)))
{
	int status;

	kill(machine.pid, SIGTERM);
	waitpid(machine.pid, &status, 0);
	fclose(machine.qtest.answers);
	fclose(machine.qmp.answers);
	return status ? -1 : 0;
}
