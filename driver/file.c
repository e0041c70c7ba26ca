// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * /dev/apuN. A file keeps struct apu alive after the device is unbound. User
 * memory is never touched under apu.lock, where a page fault would stall
 * every client.
 */
#include <linux/capability.h>
#include <linux/fs.h>
#include <linux/module.h>
#include <linux/poll.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "file.h"
#include "firmware.h"
#include "job.h"
#include "listen.h"
#include "ring.h"
#include "state.h"

static int apu_file_open(struct inode *inode, struct file *file)
{
	struct apu *apu = container_of(file->private_data, struct apu, misc);
	struct apu_client *client = kzalloc(sizeof(*client), GFP_KERNEL_ACCOUNT);

	if (!client)
		return -ENOMEM;
	client->apu = apu;
	init_waitqueue_head(&client->wait);
	mutex_init(&client->read_lock);
	INIT_KFIFO(client->events);

	/* misc_deregister() waits for this function, so the device is still there. */
	kref_get(&apu->ref);
	scoped_guard(mutex, &apu->lock)
		list_add_tail(&client->node, &apu->clients);

	file->private_data = client;
	return stream_open(inode, file);
}

static int apu_file_release(struct inode *inode, struct file *file)
{
	struct apu_client *client = file->private_data;
	struct apu *apu = client->apu;
	bool listening = false;

	scoped_guard(mutex, &apu->lock) {
		apu_jobs_cancel(apu, client);
		list_del(&client->node);
		listening = apu->listener.client == client;
	}
	if (listening) {
		guard(mutex)(&apu->control);
		guard(mutex)(&apu->lock);
		apu_listen_abandon(client);
	}

	mutex_destroy(&client->read_lock);
	kfree(client);
	apu_put(apu);
	return 0;
}

static int apu_client_peek(struct apu_client *client, struct retrosoc_apu_event *event)
{
	struct apu *apu = client->apu;

	guard(mutex)(&apu->lock);
	if (kfifo_peek(&client->events, event))
		return 0;
	if (apu->gone || apu->state == RETROSOC_APU_STATE_DEAD)
		return apu_check_usable(apu);
	return -EAGAIN;
}

/* An event leaves the queue only once the user has it. */
static int apu_client_read_event(struct apu_client *client, char __user *buffer)
{
	struct retrosoc_apu_event event;
	int ret = apu_client_peek(client, &event);

	if (ret)
		return ret;
	if (copy_to_user(buffer, &event, sizeof(event)))
		return -EFAULT;

	guard(mutex)(&client->apu->lock);
	kfifo_skip(&client->events);
	if (event.type == RETROSOC_APU_EVENT_JOB && client->unread_jobs-- == APU_JOB_QUOTA)
		wake_up_interruptible(&client->wait);
	return 0;
}

static ssize_t apu_client_read(struct apu_client *client, char __user *buffer, size_t size)
{
	const size_t record = sizeof(struct retrosoc_apu_event);
	size_t done;
	int ret = -EINVAL;

	if (mutex_lock_interruptible(&client->read_lock))
		return -ERESTARTSYS;
	for (done = 0; size - done >= record; done += record) {
		ret = apu_client_read_event(client, buffer + done);
		if (ret)
			break;
	}
	mutex_unlock(&client->read_lock);
	return done ? (ssize_t)done : ret;
}

static bool apu_client_may_read(struct apu_client *client)
{
	return !kfifo_is_empty(&client->events) || READ_ONCE(client->apu->gone) ||
	       READ_ONCE(client->apu->state) == RETROSOC_APU_STATE_DEAD;
}

static ssize_t apu_file_read(struct file *file, char __user *buffer, size_t size, loff_t *position)
{
	struct apu_client *client = file->private_data;

	for (;;) {
		ssize_t ret = apu_client_read(client, buffer, size);

		if (ret != -EAGAIN || file->f_flags & O_NONBLOCK)
			return ret;
		if (wait_event_interruptible(client->wait, apu_client_may_read(client)))
			return -ERESTARTSYS;
	}
}

static __poll_t apu_file_poll(struct file *file, poll_table *table)
{
	struct apu_client *client = file->private_data;
	struct apu *apu = client->apu;
	__poll_t mask = 0;

	poll_wait(file, &client->wait, table);

	guard(mutex)(&apu->lock);
	if (!kfifo_is_empty(&client->events))
		mask |= EPOLLIN | EPOLLRDNORM;
	if (apu->gone)
		mask |= EPOLLHUP;
	else if (apu->state == RETROSOC_APU_STATE_DEAD)
		mask |= EPOLLERR;
	else if (client->unread_jobs < APU_JOB_QUOTA)
		mask |= EPOLLOUT | EPOLLWRNORM;
	return mask;
}

static int apu_ioctl_info(struct apu *apu, void __user *argument)
{
	struct retrosoc_apu_info info = {
		.index = apu->index,
		.ip_version = apu->version,
		.capabilities = apu->capabilities,
		.job_quota = APU_JOB_QUOTA,
	};

	scoped_guard(mutex, &apu->lock) {
		info.state = apu->state;
		if (apu->adopts)
			info.flags |= RETROSOC_APU_INFO_ADOPTED;
		if (apu->mode == APU_MODE_LISTEN)
			info.flags |= RETROSOC_APU_INFO_LISTENING;
		info.model_crc = apu->model_crc;
		strscpy_pad(info.reason, apu->reason, sizeof(info.reason));
	}
	return copy_to_user(argument, &info, sizeof(info)) ? -EFAULT : 0;
}

static int apu_ioctl_load(struct apu *apu)
{
	int ret;

	if (!capable(CAP_SYS_ADMIN))
		return -EPERM;
	if (mutex_lock_interruptible(&apu->control))
		return -ERESTARTSYS;
	scoped_guard(mutex, &apu->lock)
		ret = apu_check_usable(apu);
	if (ret == -ENXIO)
		ret = apu_bring_up(apu);
	mutex_unlock(&apu->control);
	return ret;
}

static int apu_client_accept(struct apu_client *client, struct apu_job *job)
{
	struct apu *apu = client->apu;
	int ret;

	guard(mutex)(&apu->lock);
	ret = apu_check_usable(apu);
	if (ret)
		return ret;
	if (apu->mode == APU_MODE_LISTEN || apu->listener.client)
		return -EBUSY;
	if (client->unread_jobs == APU_JOB_QUOTA)
		return -EAGAIN;
	client->unread_jobs++;
	apu_ring_submit(apu, job);
	return 0;
}

static int apu_ioctl_submit(struct apu_client *client, void __user *argument)
{
	struct retrosoc_apu_submit submit;
	struct apu_job *job;
	int ret;

	if (copy_from_user(&submit, argument, sizeof(submit)))
		return -EFAULT;
	if (submit.flags || submit.pcm_bytes != RETROSOC_APU_WINDOW_BYTES)
		return -EINVAL;
	/* A 32-bit kernel would silently drop the upper half. */
	if (submit.pcm != (uintptr_t)submit.pcm)
		return -EFAULT;

	job = apu_job_new(client, submit.cookie, u64_to_user_ptr(submit.pcm));
	if (IS_ERR(job))
		return PTR_ERR(job);
	ret = apu_client_accept(client, job);
	if (ret)
		apu_job_free(job);
	return ret;
}

/* Starts listening, or with no settings stops. */
static int apu_client_set_listening(struct apu_client *client,
				    const struct retrosoc_apu_listen *settings)
{
	struct apu *apu = client->apu;
	int ret;

	if (mutex_lock_interruptible(&apu->control))
		return -ERESTARTSYS;
	scoped_guard(mutex, &apu->lock)
		ret = settings ? apu_listen_start(client, settings) : apu_listen_stop(client);
	mutex_unlock(&apu->control);
	return ret;
}

static int apu_ioctl_listen(struct apu_client *client, void __user *argument)
{
	struct retrosoc_apu_listen settings;

	if (copy_from_user(&settings, argument, sizeof(settings)))
		return -EFAULT;
	if (settings.flags || settings.pad || !settings.debounce)
		return -EINVAL;
	if (settings.rate != 16000 && settings.rate != 48000 && settings.rate != 96000)
		return -EINVAL;
	if (settings.bits != 16 && settings.bits != 24)
		return -EINVAL;
	return apu_client_set_listening(client, &settings);
}

static long apu_file_ioctl(struct file *file, unsigned int command, unsigned long argument)
{
	struct apu_client *client = file->private_data;
	void __user *pointer = (void __user *)argument;

	if (READ_ONCE(client->apu->gone))
		return -ENODEV;

	switch (command) {
	case RETROSOC_APU_IOC_INFO:
		return apu_ioctl_info(client->apu, pointer);
	case RETROSOC_APU_IOC_LOAD:
		return argument ? -EINVAL : apu_ioctl_load(client->apu);
	case RETROSOC_APU_IOC_SUBMIT:
		return apu_ioctl_submit(client, pointer);
	case RETROSOC_APU_IOC_LISTEN:
		return apu_ioctl_listen(client, pointer);
	case RETROSOC_APU_IOC_STOP:
		return argument ? -EINVAL : apu_client_set_listening(client, NULL);
	default:
		return -ENOTTY;
	}
}

const struct file_operations apu_file_operations = {
	.owner = THIS_MODULE,
	.open = apu_file_open,
	.release = apu_file_release,
	.read = apu_file_read,
	.poll = apu_file_poll,
	.unlocked_ioctl = apu_file_ioctl,
	.compat_ioctl = compat_ptr_ioctl,
};
