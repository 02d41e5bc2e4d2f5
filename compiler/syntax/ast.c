#include "compiler/syntax/ast.h"

const AstDeclaration *ast_declaration_at(const AstFile *file, uint32_t offset) {
    size_t low = 0, high = file->declarations.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        const AstDeclaration *declaration = file->declarations.items[middle];
        if (offset < declaration->span.start)
            high = middle;
        else if (offset >= declaration->span.end)
            low = middle + 1;
        else
            return declaration;
    }
    return NULL;
}
