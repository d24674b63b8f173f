<!-- @component The event log as a timeline, latest first. -->
<script lang="ts">
  import type { RecordEvent } from '../../../src/engine/record/resource';
  import { nameOf, seatName } from '../../../src/engine/overview/labels';
  import { activityEntries, verbOf } from './activity-entries';
  import Blank from '../../ui/Blank.svelte';
  import { recall, remember } from '../../ui/editor';
  import Icon from '../../ui/Icon.svelte';
  import TextField from '../../ui/TextField.svelte';
  import VirtualList from '../../ui/VirtualList.svelte';
  import { store } from '../store.svelte';
  import Toolbar from '../Toolbar.svelte';
  import { AUTHORS, timeOfDay } from '../words';

  let filter = $state(recall('filter', ''));
  let current = $state<string | null>(null);
  $effect(() => remember('filter', filter));

  const who = ({ actor, seat }: RecordEvent): string =>
    (actor === 'agent' && seat && seatName(seat)) || (AUTHORS[actor] ?? actor);
  const did = (event: RecordEvent): string => `${verbOf(event.action)} ${nameOf(event)}`;
  const sentence = (event: RecordEvent): string =>
    `${who(event)} ${did(event)} ${event.type} ${event.data.title}`.toLowerCase();
  const events = $derived(
    activityEntries([...store.events.values()])
      .filter((event) =>
        filter
          .toLowerCase()
          .split(/\s+/)
          .every((word) => sentence(event).includes(word)),
      )
      .sort((a, b) => b.id - a.id),
  );

  const dayOf = (event?: RecordEvent): string =>
    event
      ? new Date(event.at).toLocaleDateString(undefined, { month: 'short', day: 'numeric' })
      : '';

  function activate({ id, ref }: RecordEvent): void {
    current = `${id}`;
    store.command('open', { ref });
  }
</script>

{#snippet row(event: RecordEvent, id: string, index: number)}
  <!-- svelte-ignore a11y_click_events_have_key_events, a11y_interactive_supports_focus -->
  <div
    {id}
    class="event"
    role="option"
    aria-selected={current === `${event.id}`}
    onclick={() => activate(event)}
  >
    <b class="small">{dayOf(event) === dayOf(events[index - 1]) ? '' : dayOf(event)}</b>
    <time class="muted small" datetime={event.at}>{timeOfDay(event.at)}</time>
    <span class="mark {event.actor}">
      <Icon name={store.typeNamed(event.type)?.icon ?? 'note'} />
    </span>
    <span class="clipped" title={String(event.data.title)}>
      <b>{who(event)}</b>
      <span class="muted">{did(event)}</span>
      {event.data.title}
    </span>
  </div>
{/snippet}

<Toolbar icon="history" title="Activity" note="What happened lately on this machine">
  <TextField label="Filter" bind:value={filter} />
</Toolbar>
{#if events.length === 0}
  <Blank
    icon="history"
    text={filter ? 'Nothing matches the filter.' : 'Nothing has happened yet.'}
  />
{:else}
  <VirtualList
    name="activity"
    role="listbox"
    aria-label="Events"
    items={events}
    keyOf={({ id }) => `${id}`}
    rowHeight={30}
    bind:current
    {row}
    {activate}
  />
{/if}

<style>
  .event {
    display: grid;
    grid-template-columns: 48px 60px 22px minmax(0, 1fr);
    gap: 10px;
    align-items: center;
    height: var(--row-height);
    padding: 0 16px;
    white-space: nowrap;
    cursor: pointer;
  }
  .event:hover,
  [aria-selected='true'] {
    background: var(--vscode-list-hoverBackground);
  }
  :global(:focus-visible) [aria-selected='true'] {
    outline: 1px solid var(--vscode-focusBorder);
    outline-offset: -1px;
  }
  .user {
    color: var(--vscode-charts-green);
  }
  .agent {
    color: var(--vscode-charts-blue);
  }
</style>
