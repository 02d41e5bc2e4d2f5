/* What `dflow check` finds in each open document and in what it imports, kept in step with the editor.
 *
 * Findings are held as lines of JSON: a URI, a tab and a diagnostic. A file's findings may come from several documents.
 */
#pragma once

#include "compiler/lsp/workspace.h"

/* Something has changed that any document with an import may depend on. */
void findings_doubt_imports(Workspace *workspace);

/* Checks the documents that need it. Sends the findings of each that was edited, and of each file for which they differ
 * from those in `sent`, which it brings up to date. */
void findings_publish(Workspace *workspace, df_buffer *sent);
