<!-- @component The to-dos, in lanes that follow from their state. -->
<script lang="ts">
  import { tick } from 'svelte';
  import type { PageRow } from '../../../src/engine/overview/page-data';
  import type { Lane } from '../../../src/engine/overview/stages';
  import { folded } from '../../../src/engine/system/text';
  import Blank from '../../ui/Blank.svelte';
  import Button from '../../ui/Button.svelte';
  import { recall, remember } from '../../ui/editor';

  import VirtualList from '../../ui/VirtualList.svelte';
  import { matching } from '../filter';
  import Filter from '../Filter.svelte';
  import Needs from '../needs/Needs.svelte';
  import { Selection } from '../selection.svelte';
  import TriageBar from '../TriageBar.svelte';
  import Inspector from '../Inspector.svelte';
  import { store } from '../store.svelte';
  import Toolbar from '../Toolbar.svelte';
  import Card from './Card.svelte';
  import { inLanes, laneBeside, LANES } from './lanes';

  const view = $state(recall('board', { inspecting: false, current: null as string | null }));
  $effect(() => remember('board', { ...view }));

  let filter = $state(store.frame?.filter ?? '');
  const priorities = $derived(store.typeNamed('todo')?.fields.priority?.choices ?? []);
  const matches = $derived(matching(filter, store.frame?.manifest.types ?? []));
  const lanes = $derived(inLanes([...store.rows.values()].filter(matches), priorities));
  const current = $derived(store.rows.get(view.current ?? ''));
  const selection = new Selection(() => ({ ...lanes, 'needs-you': [] }), view);
  // A need goes by its to-do, and one that has none by its own words.
  const needs = $derived(
    [...store.needs.values()].filter(({ todo, title }) => {
      const row = store.rows.get(todo ?? '');
      return (row && matches(row)) || folded(title).includes(folded(filter.trim()));
    }),
  );
  const lists: Partial<Record<Lane, ReturnType<typeof VirtualList<PageRow>>>> = $state({});
  let dragged: PageRow | undefined;
  let over = $state<Lane>();
  let following = false;

  // After a move by the keyboard, the focus goes where the card went.
  $effect(() => {
    const lane = current?.state.lane;
    if (current && lane && following) lists[lane]?.go(lanes[lane].indexOf(current));
  });

  function activate({ resource }: PageRow): void {
    Object.assign(view, { current: resource.ref, inspecting: true });
    // The inspector takes room from the lanes, and would cover the last of them.
    void tick().then(() =>
      document.querySelector('.lanes [aria-selected="true"]')?.scrollIntoView({ block: 'nearest' }),
    );
  }

  /** A marked card takes the other marked ones with it. */
  async function move({ resource }: PageRow, lane: Lane | undefined): Promise<void> {
    const moves = selection.around(resource.ref).flatMap((ref) => {
      const from = store.rows.get(ref)?.state.lane;
      return lane && from && from !== lane ? { ref, from, lane } : [];
    });
    if (moves.length === 0) return;
    const byKeyboard = following;
    await store.ask({ ask: 'move', moves });
    // The editor's prompt for a reason has taken the focus.
    if (!byKeyboard || lane !== 'held') return;
    following = true;
    focusCurrent();
  }

  function prioritise({ resource: { ref, data } }: PageRow, priority: unknown): void {
    if (typeof priority !== 'string' || priority === data.priority) return;
    void store.ask({ ask: 'triage', refs: selection.around(ref), change: { priority } });
  }

  /** Within its own lane, a card takes the priority of the one that it is dropped on. */
  function drop(event: DragEvent, lane: Lane): void {
    const on = (event.target as Element).closest<HTMLElement>('[data-ref]')?.dataset.ref;
    if (dragged?.state.lane === lane)
      prioritise(dragged, store.rows.get(on ?? '')?.resource.data.priority);
    else if (dragged) void move(dragged, lane);
    dragged = over = undefined;
  }

  function onkey(event: KeyboardEvent, lane: Lane): void {
    selection.key(event, lanes[lane]);
    if (event.defaultPrevented) return;
    const sideways = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    const upward = { ArrowUp: 1, ArrowDown: -1 }[event.key];
    const held = event.shiftKey && current?.state.lane === lane ? current : undefined;
    following = held !== undefined;
    if (held && sideways) void move(held, laneBeside(lane, sideways));
    else if (held && upward)
      prioritise(held, priorities[priorities.indexOf(`${held.resource.data.priority}`) + upward]);
    else if (!sideways) return;
    else lists[laneBeside(lane, sideways) ?? lane]?.go(0);
    event.preventDefault();
  }

  function closeInspector(): void {
    view.inspecting = false;
    focusCurrent();
  }

  function focusCurrent(): void {
    if (current) lists[current.state.lane]?.go(lanes[current.state.lane].indexOf(current));
  }
</script>

<svelte:window onpointerdown={() => (following = false)} onblur={() => (following = false)} />

{#snippet row(item: PageRow, id: string)}
  <Card
    {id}
    row={item}
    role="option"
    data-ref={item.resource.ref}
    aria-selected={selection.has(item.resource.ref) ||
      (item === current && selection.refs.length === 0)}
    current={item === current}
    marked={selection.has(item.resource.ref)}
    data-vscode-context={selection.menu(item.resource.ref)}
    draggable={store.writable}
    ondragstart={() => (dragged = item)}
    ondragend={() => (dragged = over = undefined)}
    onclick={(event) =>
      selection.click(event, item.resource.ref, lanes[item.state.lane])
        ? (view.current = item.resource.ref)
        : activate(item)}
  />
{/snippet}

<Toolbar icon="project" title="Board">
  <Filter bind:value={filter} />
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
  {#if store.rows.size + store.needs.size === 0}
    <Blank icon="checklist" text="No to-dos yet. Add one, or ask your agent for a plan." />
  {:else}
    <div class="lanes">
      {#each LANES as { lane, title, empty } (lane)}
        <section
          class={[lane, { over: over === lane, wide: lane === 'needs-you' && needs.length > 0 }]}
          aria-label={title}
        >
          {const count = $derived(lane === 'needs-you' ? needs.length : lanes[lane].length)}
          <h2 class="caption inline">{title} <span>{count}</span></h2>
          {#if count === 0}<p class="empty muted small">{empty}</p>{/if}
          {#if lane === 'needs-you'}<div class="needs"><Needs cards={needs} /></div>{:else}
            <VirtualList
              bind:this={lists[lane]}
              name={lane}
              role="listbox"
              aria-label={title}
              aria-describedby="keys"
              aria-multiselectable="true"
              items={lanes[lane]}
              keyOf={({ resource }) => resource.ref}
              rowHeight={100}
              bind:current={view.current}
              {row}
              {activate}
              onkeydown={(event) => onkey(event, lane)}
              ondragover={(event) => dragged && (event.preventDefault(), (over = lane))}
              ondrop={(event) => drop(event, lane)}
            />{/if}
        </section>
      {/each}
    </div>
  {/if}
  {#if view.inspecting && view.current}<Inspector ref={view.current} close={closeInspector} />{/if}
</div>
<TriageBar {selection} keys=" · Shift+← → move" />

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
    flex: 1 0 160px;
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
    pointer-events: none;
  }
  .wide {
    flex: 1.3 0 210px;
  }
  .needs {
    padding: 3px 6px 6px;
    overflow-y: auto;
  }
</style>
