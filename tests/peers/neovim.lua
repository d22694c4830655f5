-- Uses each feature of the server through Neovim's own client, and prints what it saw as JSON.
local function ask(feature, line, character)
  local parameters = {
    textDocument = vim.lsp.util.make_text_document_params(),
    position = { line = line, character = character },
  }
  return select(2, next(vim.lsp.buf_request_sync(0, "textDocument/" .. feature, parameters))).result
end

local function each(field, list)
  return vim.tbl_map(function(item) return item[field] end, list)
end

local function await_diagnostics(count)
  assert(vim.wait(5000, function() return #vim.diagnostic.get(0) == count end))
end

local function use()
  await_diagnostics(1)
  local found = vim.diagnostic.get(0)[1]
  local seen = { marked = vim.fn.getline(found.lnum + 1):sub(found.col + 1, found.end_col) }
  vim.api.nvim_win_set_cursor(0, { found.lnum + 1, found.col })
  vim.lsp.buf.code_action({ apply = true })
  await_diagnostics(0)
  seen.fixed = vim.fn.getline(2)
  local completions = ask("completion", 2, 7)
  seen.completions = each("label", completions.items or completions)
  seen.hover = ask("hover", 2, 9).contents.value
  seen.signature = ask("signatureHelp", 2, 13).signatures[1].label
  local definition = ask("definition", 1, 6)
  seen.definition = (definition[1] or definition).range.start
  seen.symbols = each("name", ask("documentSymbol", 0, 0))
  return seen
end

local worked, seen = pcall(use)
io[worked and "stdout" or "stderr"]:write(vim.json.encode(seen))
vim.cmd(worked and "quitall!" or "cquit")
