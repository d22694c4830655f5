-- For Neovim 0.11 or later: put these lines in init.lua.
vim.filetype.add({ extension = { jinja = "jinja", prompt = "jinja" } })
vim.lsp.config("cantrip", { cmd = { "cantrip", "lsp" }, filetypes = { "jinja" }, root_markers = { "cantrip.json" } })
vim.lsp.enable("cantrip")
