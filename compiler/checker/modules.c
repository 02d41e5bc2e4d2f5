#include "compiler/checker/modules.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "compiler/checker/editor.h"
#include "compiler/checker/findings.h"
#include "compiler/syntax/parse.h"
#include "stdlib/library_files.h"

static void enter_name(Checker *checker, Module *module, Table *table, Entity *entity, Span place) {
    const char *name = entity->ast->name.text;
    Entity *earlier = table_find_name(table, name);
    if (!earlier) {
        table_add_name(checker->arena, table, name, entity);
    } else if (module->is_library) {
        while (earlier->next_overload) earlier = earlier->next_overload;
        earlier->next_overload = entity;
    } else if (earlier != entity && earlier->ast->kind != AST_UNKNOWN) {
        const char *what = table == &module->types ? "a type" : "something";
        if (!entity->ast->is_broken) report_duplicate(checker, what, (AstName){name, place}, earlier->ast->name.span);
        /* Either may be the one that a use means. */
        vec_push(checker->arena, &checker->mentioned, entity);
        vec_push(checker->arena, &checker->mentioned, earlier);
    }
}

static void enter_entity(Checker *checker, Module *module, Entity *entity, Span place) {
    AstDeclarationKind kind = entity->ast->kind;
    if (!entity->ast->name.text || kind == AST_UNKNOWN) return;
    enter_name(checker, module, kind == AST_ALIAS ? &module->types : &module->values, entity, place);
}

/* The name of what could not be parsed is a guess, so it takes only the places that are free. */
static void enter_guess(Checker *checker, Module *module, Entity *entity) {
    const char *name = entity->ast->name.text;
    if (!name || entity->ast->kind != AST_UNKNOWN) return;
    if (!table_find_name(&module->values, name)) table_add_name(checker->arena, &module->values, name, entity);
    if (!table_find_name(&module->types, name)) table_add_name(checker->arena, &module->types, name, entity);
}

static void add_entities(Checker *checker, Module *module, const AstFile *file) {
    vec_each (declaration, file->declarations) {
        Entity *entity = DF_NEW(checker->arena, Entity);
        *entity = (Entity){.ast = *declaration, .module = module};
        vec_push(checker->arena, &module->entities, entity);
    }
}

void load_library(Checker *checker) {
    Module *library = &checker->library;
    library->is_library = true;
    for (const LibraryFile *file = LIBRARY_FILES; file->path; file++) {
        SourceFile *source = source_from_text(checker->arena, file->path, file->text, file->size);
        source->is_library = true;
        add_entities(checker, library, parse_file(checker->arena, source, checker->diags));
    }
    vec_each (entity, library->entities) enter_entity(checker, library, *entity, (*entity)->ast->name.span);
}

const char *path_beside(df_arena *arena, const SourceFile *from, const char *path) {
    const char *slash = strrchr(from->path, '/');
    if (path[0] == '/' || !slash) return path;
    return df_arena_printf(arena, "%.*s%s", (int)(slash + 1 - from->path), from->path, path);
}

const char *why_unreadable(const char *path) {
    struct stat facts;
    if (stat(path, &facts) != 0 || access(path, R_OK) != 0) return strerror(errno);
    return S_ISREG(facts.st_mode) ? NULL : "it is not a file";
}

static Module *add_module(Checker *checker, const SourceFile *source) {
    Module *module = DF_NEW(checker->arena, Module);
    module->ast = parse_module(checker, source);
    add_entities(checker, module, module->ast);
    table_add_name(checker->arena, &checker->modules_by_path, real_path_of(checker->arena, source->path), module);
    vec_push(checker->arena, &checker->modules, module);
    vec_push(checker->arena, &checker->graph->files, module->ast);
    return module;
}

static const Module *load_import(Checker *checker, const Module *from, const AstDeclaration *import) {
    if (import->is_broken) return NULL;
    const char *path = path_beside(checker->arena, from->ast->source, import->text.text);
    const Module *module = table_find_name(&checker->modules_by_path, real_path_of(checker->arena, path));
    if (module) return module;
    const SourceFile *unsaved = find_unsaved(checker, path);
    if (unsaved) return add_module(checker, unsaved);

    const char *problem = why_unreadable(path);
    const SourceFile *source = problem ? NULL : source_load(checker->arena, path);
    if (source) return add_module(checker, source);
    Diag *diag = report(checker, RULE_UNKNOWN_NAME, import->text.span, "cannot import `%s`: %s", path,
                        problem ?: strerror(errno));
    diag_hint(diag, "write the path from the folder of this file");
    return NULL;
}

static void enter_import(Checker *checker, Module *module, const AstDeclaration *import) {
    const Module *imported = load_import(checker, module, import);
    if (!imported || imported->ast->is_abandoned) module->may_lack_names = true;
    if (!imported || imported == module) return;

    /* A clash within that file is its own finding. */
    Module seen = {0};
    vec_each (each, imported->entities) {
        Entity *entity = *each;
        const char *name = entity->ast->name.text;
        Table *names = entity->ast->kind == AST_ALIAS ? &seen.types : &seen.values;
        if (!name || !is_exported(entity->ast) || table_find_name(names, name)) continue;
        table_add_name(checker->arena, names, name, entity);
        enter_entity(checker, module, entity, import->text.span);
        vec_push(checker->arena, &module->imported, entity);
    }
}

static void enter_names(Checker *checker, Module *module) {
    vec_each (entity, module->entities) {
        if ((*entity)->ast->kind == AST_IMPORT)
            enter_import(checker, module, (*entity)->ast);
        else
            enter_entity(checker, module, *entity, (*entity)->ast->name.span);
    }
    vec_each (entity, module->entities) enter_guess(checker, module, *entity);
    vec_each (entity, module->imported) enter_guess(checker, module, *entity);
}

const Module *load_program(Checker *checker, const SourceFile *source) {
    const Module *root = add_module(checker, source);
    for (size_t i = 0; i < checker->modules.count; i++) enter_names(checker, checker->modules.items[i]);
    return root;
}
