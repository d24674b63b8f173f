<!-- @component The to-dos, in lanes that follow from their state. -->
<script lang="ts">
  import { tick } from 'svelte';
  import type { Row } from '../../../src/engine/overview/page-data';
  import type { Lane } from '../../../src/engine/overview/states';
  import Blank from '../../ui/Blank.svelte';
  import Button from '../../ui/Button.svelte';
  import { recall, remember } from '../../ui/editor';
  import TextField from '../../ui/TextField.svelte';
  import VirtualList from '../../ui/VirtualList.svelte';
  import { matching } from '../filter';
  import Inspector from '../Inspector.svelte';
  import { store } from '../store.svelte';
  import Toolbar from '../Toolbar.svelte';
  import Card from './Card.svelte';
  import { inLanes, laneBeside, LANES } from './lanes';

  const view = $state(
    recall('board', { filter: '', inspecting: false, current: null as string | null }),
  );
  $effect(() => remember('board', { ...view }));

  const priorities = $derived(store.typeNamed('todo')?.fields.priority?.choices ?? []);
  const lanes = $derived(
    inLanes(
      [...store.rows.values()].filter(matching(view.filter, store.frame?.manifest.types ?? [])),
      priorities,
    ),
  );
  const current = $derived(store.rows.get(view.current ?? ''));
  const seats = $derived([...store.seats.values()].map(({ name, state }) => `${name}: ${state}`));
  const lists: Partial<Record<Lane, ReturnType<typeof VirtualList<Row>>>> = $state({});
  let dragged: Row | undefined;
  let over = $state<Lane>();
  let following = false;

  // After a move by the keyboard, the focus goes where the card went.
  $effect(() => {
    const lane = current?.standing.lane;
    if (current && lane && following) lists[lane]?.go(lanes[lane].indexOf(current));
  });

  function activate({ resource }: Row): void {
    Object.assign(view, { current: resource.ref, inspecting: true });
    // The inspector takes room from the lanes, and would cover the last of them.
    void tick().then(() =>
      document.querySelector('.lanes [aria-selected="true"]')?.scrollIntoView({ block: 'nearest' }),
    );
  }

  async function move({ resource: { ref }, standing }: Row, lane: Lane | undefined): Promise<void> {
    if (!lane || lane === standing.lane) return;
    const byKeyboard = following;
    await store.ask({ ask: 'move', ref, from: standing.lane, lane });
    // The editor's prompt for a reason has taken the focus.
    if (!byKeyboard || lane !== 'held') return;
    following = true;
    focusCurrent();
  }

  function prioritise({ resource: { type, ref, data } }: Row, priority: unknown): void {
    if (typeof priority !== 'string' || priority === data.priority) return;
    void store.ask({ ask: 'request', type, action: 'update', n: ref, set: { priority } });
  }

  /** Within its own lane, a card takes the priority of the one that it is dropped on. */
  function drop(event: DragEvent, lane: Lane): void {
    const on = (event.target as Element).closest<HTMLElement>('[data-ref]')?.dataset.ref;
    if (dragged?.standing.lane === lane)
      prioritise(dragged, store.rows.get(on ?? '')?.resource.data.priority);
    else if (dragged) void move(dragged, lane);
    dragged = over = undefined;
  }

  function onkey(event: KeyboardEvent, lane: Lane): void {
    const sideways = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    const upward = { ArrowUp: 1, ArrowDown: -1 }[event.key];
    const held = event.shiftKey && current?.standing.lane === lane ? current : undefined;
    following = held !== undefined;
    if (held && sideways) void move(held, laneBeside(lane, sideways));
    else if (held && upward)
      prioritise(held, priorities[priorities.indexOf(`${held.resource.data.priority}`) + upward]);
    else if (!sideways) return;
    else
      lists[LANES[LANES.findIndex((each) => each.lane === lane) + sideways]?.lane ?? lane]?.go(0);
    event.preventDefault();
  }

  function closeInspector(): void {
    view.inspecting = false;
    focusCurrent();
  }

  function focusCurrent(): void {
    if (current) lists[current.standing.lane]?.go(lanes[current.standing.lane].indexOf(current));
  }
</script>

<svelte:window onpointerdown={() => (following = false)} onblur={() => (following = false)} />

{#snippet row(item: Row, id: string)}
  <Card
    {id}
    row={item}
    role="option"
    data-ref={item.resource.ref}
    aria-selected={item === current}
    draggable={store.writable}
    ondragstart={() => (dragged = item)}
    ondragend={() => (dragged = over = undefined)}
    onclick={() => activate(item)}
  />
{/snippet}

<Toolbar icon="project" title="Board" note={seats.join(' · ')}>
  {#each store.frame?.runs ?? [] as { id, plan, label, done, total } (id)}
    <Button
      label="Running {label}: {done}/{total}"
      onclick={() => store.command('showRun', { ref: plan ?? undefined })}
    />
  {/each}
  <TextField label="Filter" bind:value={view.filter} />
  <Button
    label="Auto: {store.frame?.auto ? 'on' : 'off'}"
    disabled={!store.writable}
    onclick={() => store.command(store.frame?.auto ? 'autoOff' : 'autoOn')}
  />
  <Button
    primary
    label="New To-do"
    disabled={!store.writable}
    onclick={() => store.command('create', { type: 'todo' })}
  />
</Toolbar>
<div class="body">
  {#if store.rows.size === 0}
    <Blank icon="checklist" text="No to-dos yet. Add one, or ask your agent for a plan." />
  {:else}
    <div class="lanes">
      {#each LANES as { lane, title, empty } (lane)}
        <section class={[lane, { over: over === lane }]} aria-label={title}>
          <h2 class="caption">{title} <span>{lanes[lane].length}</span></h2>
          {#if lanes[lane].length === 0}<p class="empty muted">{empty}</p>{/if}
          <VirtualList
            bind:this={lists[lane]}
            name={lane}
            role="listbox"
            aria-label={title}
            aria-describedby="keys"
            items={lanes[lane]}
            keyOf={({ resource }) => resource.ref}
            rowHeight={74}
            bind:current={view.current}
            {row}
            {activate}
            onkeydown={(event) => onkey(event, lane)}
            ondragover={(event) => dragged && (event.preventDefault(), (over = lane))}
            ondrop={(event) => drop(event, lane)}
          />
        </section>
      {/each}
    </div>
  {/if}
  {#if view.inspecting && view.current}<Inspector ref={view.current} close={closeInspector} />{/if}
</div>
<p id="keys" class="muted clipped">
  Drag a card, or move it with Shift+← →. Shift+↑ ↓ changes its priority.
</p>

<style>
  .body {
    display: flex;
    flex: 1;
    min-height: 0;
  }
  .lanes {
    display: flex;
    flex: 1;
    gap: 8px;
    padding: 12px 16px 0;
    overflow-x: auto;
  }
  section {
    position: relative;
    display: flex;
    flex: 1 0 180px;
    flex-direction: column;
    min-width: 0;
    border: 1px solid var(--vscode-contrastBorder, transparent);
    border-radius: 6px;
    background: var(--raised);
  }
  .over {
    background: var(--vscode-list-dropBackground);
  }
  h2 {
    display: flex;
    gap: 7px;
    align-items: center;
    padding: 9px 10px 6px;
  }
  h2::before {
    width: 8px;
    height: 8px;
    border-radius: 50%;
    background: var(--tone);
    content: '';
  }
  h2 span {
    font-weight: 400;
  }
  .empty {
    position: absolute;
    top: 40px;
    padding: 0 10px;
    font-size: 12px;
    pointer-events: none;
  }
  #keys {
    flex: none;
    padding: 6px 16px;
    font-size: 11px;
  }
</style>
