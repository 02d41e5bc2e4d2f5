-- Edits the open file as a user would, and prints what Neovim's own client made of the server's answers.
local function await(condition)
  assert(vim.wait(100000, condition, 10), "timed out")
end

local function ask(method, line, character, more)
  local params = { textDocument = { uri = vim.uri_from_bufnr(0) }, position = { line = line, character = character } }
  local _, reply = next(vim.lsp.buf_request_sync(0, method, vim.tbl_extend("force", params, more or {}), 100000))
  return reply.result
end

local function set_line(line, text)
  vim.api.nvim_buf_set_lines(0, line, line + 1, true, { text })
end

local function session()
  local seen = { omnifunc = vim.bo.omnifunc }
  await(function() return #vim.diagnostic.get(0) > 0 end)
  local finding = vim.diagnostic.get(0)[1]
  seen.finding = { finding.lnum, finding.col, finding.message }
  seen.hover = vim.lsp.util.convert_input_to_markdown_lines(ask("textDocument/hover", 1, 19).contents)

  set_line(1, "sink out = clicks |> map(.")
  seen.completion = vim.tbl_map(function(item) return item.label end, ask("textDocument/completion", 1, 26))

  set_line(1, 'sink out=clicks|>map("😀"+.user)|>print()')
  await(function() return #vim.diagnostic.get(0) == 0 end)
  vim.lsp.util.apply_workspace_edit(ask("textDocument/rename", 0, 17, { newName = "name" }), "utf-16")
  vim.lsp.util.apply_text_edits(ask("textDocument/formatting", 0, 0), vim.api.nvim_get_current_buf(), "utf-16")
  vim.cmd("silent write")
  return seen
end

local is_done, result = pcall(session)
io.stdout:write(vim.json.encode(result))
vim.cmd(is_done and "qall!" or "cquit")
