<!-- @component The index page of any type. -->
<script lang="ts">
  import type { PageRow } from '../../../src/engine/overview/page-data';
  import { isOpen } from '../../../src/engine/record/resource';
  import Blank from '../../ui/Blank.svelte';
  import Button from '../../ui/Button.svelte';
  import Checkbox from '../../ui/Checkbox.svelte';
  import { recall, remember } from '../../ui/editor';
  import Icon from '../../ui/Icon.svelte';

  import VirtualList from '../../ui/VirtualList.svelte';
  import { asksForClosed, matching } from '../filter';
  import Filter from '../Filter.svelte';
  import { Selection } from '../selection.svelte';
  import TriageBar from '../TriageBar.svelte';
  import Unticked from '../Unticked.svelte';
  import Inspector from '../Inspector.svelte';
  import State from '../State.svelte';
  import { store, type ShownType } from '../store.svelte';
  import Toolbar from '../Toolbar.svelte';
  import { columnsOf, sorted } from './columns';

  let { type }: { type: ShownType } = $props();

  const initial = { closed: false, by: 'n', ascending: true, inspecting: false };
  const view = $state(recall('grid', { ...initial, current: null as string | null }));
  $effect(() => remember('grid', { ...view }));

  let filter = $state(store.frame?.filter ?? '');
  const stateful = $derived([...store.rows.values()].some(({ state }) => state.name));
  const columns = $derived(columnsOf(type).filter(({ name }) => stateful || name !== 'state'));
  const rows = $derived.by(() => {
    const wanted = [...store.rows.values()]
      .filter(({ resource }) => view.closed || asksForClosed(filter) || isOpen(resource))
      .filter(matching(filter, store.frame?.manifest.types ?? []));
    const by = columns.find(({ name }) => name === view.by);
    return by ? sorted(wanted, by, view.ascending) : wanted;
  });

  const marks = new Selection(() => ({ rows }), view);
  const selection = $derived(type.name === 'todo' ? marks : undefined);

  function activate({ resource: { ref } }: PageRow): void {
    view.current = ref;
    if (type.view === 'document') store.command('open', { ref });
    else view.inspecting = true;
  }

  function sortBy(name: string): void {
    view.ascending = view.by !== name || !view.ascending;
    view.by = name;
  }

  function closeInspector(): void {
    view.inspecting = false;
    document.querySelector<HTMLElement>('[role="grid"]')?.focus();
  }
</script>

{#snippet header()}
  <div class="row head" role="row" aria-rowindex="1">
    {#each columns as { name, title } (name)}
      {const order = $derived(
        view.by !== name ? 'none' : view.ascending ? 'ascending' : 'descending',
      )}
      <span role="columnheader" aria-sort={order}>
        <button class="caption clipped" onclick={() => sortBy(name)}>
          {title}{#if order !== 'none'}<Icon
              name={view.ascending ? 'chevron-up' : 'chevron-down'}
            />{/if}
        </button>
      </span>
    {/each}
  </div>
{/snippet}

{#snippet row(item: PageRow, id: string, index: number)}
  <!-- The grid itself takes the keys. -->
  <!-- svelte-ignore a11y_click_events_have_key_events, a11y_interactive_supports_focus -->
  <div
    {id}
    class={['row hoverable', { current: item.resource.ref === view.current }]}
    role="row"
    aria-rowindex={index + 2}
    aria-selected={selection?.refs.length
      ? selection.has(item.resource.ref)
      : item.resource.ref === view.current}
    data-vscode-context={selection?.menu(item.resource.ref)}
    onclick={(event) =>
      selection?.click(event, item.resource.ref, rows)
        ? (view.current = item.resource.ref)
        : activate(item)}
  >
    {#each columns as { name, text } (name)}
      <span role="gridcell" class={['clipped', { muted: name !== 'title' }]} title={text(item)}>
        {#if name === 'state'}<State state={item.state} />
          <Unticked of={item.resource} />{:else}{text(item)}{/if}
      </span>
    {/each}
  </div>
{/snippet}

<Toolbar icon={type.icon} title={type.plural} note="{rows.length} of {store.rows.size}">
  <Filter bind:value={filter} />
  <Checkbox label="Closed" bind:checked={view.closed} />
  <Button
    primary
    label="New {type.title}"
    disabled={!store.writable}
    onclick={() => store.command('create', { type: type.name })}
  />
</Toolbar>
<div class="body" style:--columns={columns.map(({ width }) => width).join(' ')}>
  {#if store.rows.size === 0}
    <Blank icon={type.icon} text="None yet. {type.abstract}" />
  {:else if rows.length === 0}
    <Blank icon="filter" text={filter ? 'Nothing matches the filter.' : 'All are closed.'} />
  {:else}
    <VirtualList
      name="grid"
      role="grid"
      aria-label={type.plural}
      aria-multiselectable={!!selection}
      onkeydown={(event) => selection?.key(event, rows)}
      aria-rowcount={rows.length + 1}
      items={rows}
      keyOf={({ resource }) => resource.ref}
      rowHeight={28}
      bind:current={view.current}
      {row}
      {header}
      {activate}
    />
  {/if}
  {#if view.inspecting && view.current}<Inspector ref={view.current} close={closeInspector} />{/if}
</div>
{#if selection}<TriageBar {selection} />{/if}

<style>
  .body {
    display: flex;
    flex: 1;
    min-height: 0;
  }
  .row {
    display: grid;
    grid-template-columns: var(--columns);
    gap: 10px;
    align-items: center;
    min-width: min-content;
    user-select: none;
    height: 28px;
    padding: 0 16px;
    cursor: pointer;
  }
  .row.row[aria-selected='true'] {
    background: var(--vscode-list-inactiveSelectionBackground);
    outline: 1px dotted var(--vscode-contrastActiveBorder, transparent);
    outline-offset: -1px;
  }
  :global(:focus-visible) .row.row.current {
    outline-offset: -1px;
    outline: 1px solid var(--vscode-focusBorder);
  }
  .head {
    position: sticky;
    top: 0;
    border-bottom: 1px solid var(--line);
    background: var(--vscode-editor-background);
  }
  button {
    display: block;
    width: 100%;
  }
</style>
