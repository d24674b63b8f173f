<!-- @component The index page of any type. -->
<script lang="ts">
  import type { Row } from '../../../src/engine/overview/page-data';
  import { isOpen } from '../../../src/engine/record/resource';
  import Blank from '../../ui/Blank.svelte';
  import Button from '../../ui/Button.svelte';
  import Checkbox from '../../ui/Checkbox.svelte';
  import { recall, remember } from '../../ui/editor';
  import Icon from '../../ui/Icon.svelte';
  import TextField from '../../ui/TextField.svelte';
  import VirtualList from '../../ui/VirtualList.svelte';
  import { matching } from '../filter';
  import Inspector from '../Inspector.svelte';
  import State from '../State.svelte';
  import { store, type ShownType } from '../store.svelte';
  import Toolbar from '../Toolbar.svelte';
  import { columnsOf, sorted } from './columns';

  let { type }: { type: ShownType } = $props();

  const initial = { filter: '', closed: false, by: 'n', ascending: true, inspecting: false };
  const view = $state(recall('grid', { ...initial, current: null as string | null }));
  $effect(() => remember('grid', { ...view }));

  const stateful = $derived([...store.rows.values()].some(({ standing }) => standing.state));
  const columns = $derived(columnsOf(type).filter(({ name }) => stateful || name !== 'state'));
  const rows = $derived.by(() => {
    const wanted = [...store.rows.values()]
      .filter(({ resource }) => view.closed || isOpen(resource))
      .filter(matching(view.filter, store.frame?.manifest.types ?? []));
    const by = columns.find(({ name }) => name === view.by);
    return by ? sorted(wanted, by, view.ascending) : wanted;
  });

  function activate({ resource: { ref } }: Row): void {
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

{#snippet row(item: Row, id: string, index: number)}
  <!-- The grid itself takes the keys. -->
  <!-- svelte-ignore a11y_click_events_have_key_events, a11y_interactive_supports_focus -->
  <div
    {id}
    class="row"
    role="row"
    aria-rowindex={index + 2}
    aria-selected={item.resource.ref === view.current}
    onclick={() => activate(item)}
  >
    {#each columns as { name, text } (name)}
      <span role="gridcell" class={['clipped', { muted: name !== 'title' }]} title={text(item)}>
        {#if name === 'state'}<State standing={item.standing} />{:else}{text(item)}{/if}
      </span>
    {/each}
  </div>
{/snippet}

<Toolbar icon={type.icon} title={type.plural} note="{rows.length} of {store.rows.size}">
  <TextField label="Filter" bind:value={view.filter} />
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
    <Blank icon="filter" text={view.filter ? 'Nothing matches the filter.' : 'All are closed.'} />
  {:else}
    <VirtualList
      name="grid"
      role="grid"
      aria-label={type.plural}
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
    height: 28px;
    padding: 0 16px;
    cursor: pointer;
  }
  .row:not(.head):hover {
    background: var(--vscode-list-hoverBackground);
  }
  .row.row[aria-selected='true'] {
    background: var(--vscode-list-inactiveSelectionBackground);
    outline: 1px dotted var(--vscode-contrastActiveBorder, transparent);
    outline-offset: -1px;
  }
  :global(:focus-visible) .row.row[aria-selected='true'] {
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
