// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Telling open files what has happened. The caller has checked that there is room. */
#include "client.h"

void apu_client_post(struct apu_client *client, const struct retrosoc_apu_event *event)
{
	lockdep_assert_held(&client->apu->lock);
	WARN_ON_ONCE(!kfifo_put(&client->events, *event));
	wake_up_interruptible(&client->wait);
}

void apu_wake_clients(struct apu *apu)
{
	struct apu_client *client;

	lockdep_assert_held(&apu->lock);
	list_for_each_entry(client, &apu->clients, node)
		wake_up_interruptible(&client->wait);
}
